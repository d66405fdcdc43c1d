/* Reverses a list. The twin starts with a pointer that it has not set. */

#include "sll.h"

static struct node *reverse(struct node *list)
{
    SHAPECHECK_REQUIRES(is_list(list));
    SHAPECHECK_ENSURES_RESULT(struct node *result, is_list(result)); //~ broken-invariant
    struct node *reversed«¦ = NULL»;
    while (list) {
        struct node *node = list;
        list = list->next;
        node->next = reversed;
        reversed = node;
    }
    return reversed;
}

int main(void)
{
    destroy(reverse(any_list()));
    return 0;
}
