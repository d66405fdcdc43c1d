/* The side file of `side_file.c`. */

#include <shapecheck.h>

int is_dll(const struct node *node, const struct node *prev)
{
    return !node || (node->prev == prev && is_dll(node->next, node));
}

SHAPECHECK_CONTRACT(reverse)(struct node *const first)
{
    SHAPECHECK_REQUIRES(is_dll(first, NULL));
    SHAPECHECK_ENSURES_RESULT(struct node * result, is_dll(result, NULL)); //~ broken-invariant
}
