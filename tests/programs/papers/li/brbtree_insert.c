/* Inserts into a BSD red-black tree. The twin frees the node that already has the key, in place of
 * the one that was refused. */
//@ vendored-headers

#include "rbtree.h"

static void insert(struct tree *tree, int key)
{
    SHAPECHECK_INVARIANT(is_tree(RB_ROOT(tree), NULL)); //~ broken-invariant
    struct node *node = new_node(key);
    struct node *present = RB_INSERT(tree, tree, node);
    if (present)
        free(«present¦node»);
}

int main(void)
{
    struct tree tree = RB_INITIALIZER(&tree);
    while (__VERIFIER_nondet_int())
        insert(&tree, __VERIFIER_nondet_int());
    destroy(RB_ROOT(&tree));
    return 0;
}
