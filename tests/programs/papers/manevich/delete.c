/* Deletes any one node of a list. The twin forgets that it may be the first. */

#include "list.h"

static struct node *delete(struct node *list)
{
    SHAPECHECK_REQUIRES(is_list(list));
    SHAPECHECK_ENSURES_RESULT(struct node *result, is_list(result)); //~ broken-invariant
    struct node *prev = NULL, *node = list;
    while (node && __VERIFIER_nondet_int()) {
        prev = node;
        node = node->next;
    }
    if (!node)
        return list;
    if (prev)
        prev->next = node->next;«¦
    else
        list = node->next;»
    free(node);
    return list;
}

int main(void)
{
    free_list(delete(any_list(NULL)));
    return 0;
}
