/* Moves the first node of a list to its end. The twin does not clear the link of that node. */

#include "list.h"

static void rotate(struct node **head, struct node **tail)
{
    SHAPECHECK_INVARIANT(is_queue(*head, *tail)); //~ broken-invariant
    struct node *first = *head;
    (*tail)->next = first;
    *head = first->next;«¦
    first->next = NULL;»
    *tail = first;
}

int main(void)
{
    struct node *tail = new_node(NULL), *head = any_list(tail);
    rotate(&head, &tail);
    free_list(head);
    return 0;
}
