/* Deletes the least and the greatest key of a list, by a recursion that carries the cursors. The
 * twin forgets that one node may be both. */

#include "sll.h"

static struct node *scan(struct node *list, struct node *prev, struct node *before_min,
                         struct node *min, struct node *before_max, struct node *max)
{
    struct node *node = prev->next;
    if (node) {
        if (node->key < min->key) {
            min = node;
            before_min = prev;
        }
        if (node->key > max->key) {
            max = node;
            before_max = prev;
        }
        return scan(list, node, before_min, min, before_max, max);
    }
    if (before_min)
        before_min->next = min->next;
    else
        list = min->next;
    if («max¦max != min») {
        if (before_max == min)
            before_max = before_min;
        if (before_max)
            before_max->next = max->next;
        else
            list = max->next;
        free(max);
    }
    free(min); //~ double-free
    return list;
}

static struct node *delete_extremes(struct node *list)
{
    SHAPECHECK_REQUIRES(is_list(list));
    SHAPECHECK_ENSURES_RESULT(struct node *result, is_list(result));
    return list ? scan(list, list, NULL, list, NULL, list) : NULL;
}

int main(void)
{
    destroy(delete_extremes(any_list()));
    return 0;
}
