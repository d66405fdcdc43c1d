/* Deletes the least and the greatest key of a list, in one pass. The twin misses the case in which
 * the greatest comes right after the least. */

#include "sll.h"

static struct node *delete_extremes(struct node *list)
{
    SHAPECHECK_REQUIRES(is_list(list));
    SHAPECHECK_ENSURES_RESULT(struct node *result, is_list(result)); //~ broken-invariant
    if (!list)
        return NULL;
    struct node *min = list, *before_min = NULL, *max = list, *before_max = NULL;
    for (struct node *prev = list, *node = list->next; node; prev = node, node = node->next) {
        if (node->key < min->key) {
            min = node;
            before_min = prev;
        }
        if (node->key > max->key) {
            max = node;
            before_max = prev;
        }
    }
    if (before_min)
        before_min->next = min->next;
    else
        list = min->next;
    if (max != min) {«¦
        if (before_max == min)
            before_max = before_min;»
        if (before_max)
            before_max->next = max->next;
        else
            list = max->next;
        free(max);
    }
    free(min);
    return list;
}

int main(void)
{
    destroy(delete_extremes(any_list()));
    return 0;
}
