/* Adds new nodes to a list. The twin does not set the link of the first. */

#include "list.h"

static struct node *create(void)
{
    SHAPECHECK_ENSURES_RESULT(struct node *result, is_list(result)); //~ broken-invariant
    struct node *list = NULL;
    while (__VERIFIER_nondet_int()) {
        struct node *node = xmalloc(sizeof *node);
        node->value = 0;
        «if (list)
            ¦»node->next = list;
        list = node;
    }
    return list;
}

int main(void)
{
    free_list(create());
    return 0;
}
