/* Deletes the least key of a list, by a recursion that carries the cursors. The twin forgets that
 * the first node may be the least. */

#include "sll.h"

static struct node *scan(struct node *list, struct node *prev, struct node *before_min,
                         struct node *min)
{
    struct node *node = prev->next;
    if (node && node->key < min->key)
        return scan(list, node, prev, node);
    if (node)
        return scan(list, node, before_min, min);
    if (before_min)
        before_min->next = min->next;«¦
    else
        list = min->next;»
    free(min);
    return list;
}

static struct node *delete_min(struct node *list)
{
    SHAPECHECK_REQUIRES(is_list(list));
    SHAPECHECK_ENSURES_RESULT(struct node *result, is_list(result)); //~ broken-invariant
    return list ? scan(list, list, NULL, list) : NULL;
}

int main(void)
{
    destroy(delete_min(any_list()));
    return 0;
}
