/* Deletes the least key of a list. The twin takes a new minimum for the node before it. */

#include "sll.h"

static struct node *delete_min(struct node *list)
{
    SHAPECHECK_REQUIRES(is_list(list));
    SHAPECHECK_ENSURES_RESULT(struct node *result, is_list(result)); //~ broken-invariant
    if (!list)
        return NULL;
    struct node *min = list, *before_min = NULL;
    for (struct node *prev = list, *node = list->next; node; prev = node, node = node->next) {
        if (node->key < min->key) {
            min = node;
            before_min = «node¦prev»;
        }
    }
    if (before_min)
        before_min->next = min->next;
    else
        list = min->next;
    free(min);
    return list;
}

int main(void)
{
    destroy(delete_min(any_list()));
    return 0;
}
