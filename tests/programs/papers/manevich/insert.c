/* Inserts a node at any place in a list. The twin sets the two links in the wrong order. */

#include "list.h"

static struct node *insert(struct node *list)
{
    SHAPECHECK_REQUIRES(is_list(list));
    SHAPECHECK_ENSURES_RESULT(struct node *result, is_list(result)); //~ broken-invariant
    if (!list || __VERIFIER_nondet_int())
        return new_node(list);
    struct node *prev = list;
    while (prev->next && __VERIFIER_nondet_int())
        prev = prev->next;
    struct node *node = new_node(NULL);
    «prev->next = node¦node->next = prev->next»;
    «node->next = prev->next¦prev->next = node»;
    return list;
}

int main(void)
{
    free_list(insert(any_list(NULL)));
    return 0;
}
