/* Sorts a list by insertion. The twin forgets that a node may go to the front. */

#include "sll.h"

static struct node *sort(struct node *list)
{
    SHAPECHECK_REQUIRES(is_list(list));
    SHAPECHECK_ENSURES_RESULT(struct node *result, is_list(result));
    struct node *sorted = NULL;
    while (list) {
        struct node *node = list, *before = NULL, *after = sorted;
        list = list->next;
        while (after && after->key < node->key) {
            before = after;
            after = after->next;
        }
        node->next = after;
        if («sorted¦before»)
            before->next = node; //~ null-deref
        else
            sorted = node;
    }
    return sorted;
}

int main(void)
{
    destroy(sort(any_list()));
    return 0;
}
