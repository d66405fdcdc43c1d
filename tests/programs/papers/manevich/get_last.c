/* Finds the last node of a list that is not empty. The twin goes one node too far. */

#include "list.h"

static struct node *get_last(struct node *list)
{
    SHAPECHECK_REQUIRES(list && is_list(list));
    SHAPECHECK_ENSURES_RESULT(struct node *last, is_queue(list, last)); //~ broken-invariant
    struct node *last = NULL;
    for (struct node *node = list; node; node = node->next)
        last = «node->next¦node»;
    return last;
}

int main(void)
{
    struct node *list = new_node(any_list(NULL));
    get_last(list)->value = 0;
    free_list(list);
    return 0;
}
