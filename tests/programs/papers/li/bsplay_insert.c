/* Inserts into a BSD splay tree. The twin frees the node that already has the key, in place of the
 * one that was refused. */
//@ vendored-headers

#include "splay.h"

static void insert(struct tree *tree, int key)
{
    SHAPECHECK_INVARIANT(is_tree(SPLAY_ROOT(tree))); //~ broken-invariant
    struct node *node = new_node(key);
    struct node *present = SPLAY_INSERT(tree, tree, node);
    if (present)
        free(«present¦node»);
}

int main(void)
{
    struct tree tree = SPLAY_INITIALIZER(&tree);
    while (__VERIFIER_nondet_int())
        insert(&tree, __VERIFIER_nondet_int());
    destroy(SPLAY_ROOT(&tree));
    return 0;
}
