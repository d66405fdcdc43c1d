/* Removes from a BSD red-black tree. The library builds the tree, since removal needs it balanced.
 * The twin frees the root in place of the node. */
//@ vendored-headers

#include "rbtree.h"

static void delete(struct tree *tree, int key)
{
    SHAPECHECK_INVARIANT(is_tree(RB_ROOT(tree), NULL)); //~ broken-invariant
    struct node wanted = { .key = key };
    struct node *node = RB_FIND(tree, tree, &wanted);
    if (!node)
        return;
    RB_REMOVE(tree, tree, node);
    free(«RB_ROOT(tree)¦node»);
}

int main(void)
{
    struct tree tree = RB_INITIALIZER(&tree);
    while (__VERIFIER_nondet_int()) {
        struct node *node = new_node(__VERIFIER_nondet_int());
        if (RB_INSERT(tree, &tree, node))
            free(node);
    }
    while (__VERIFIER_nondet_int())
        delete(&tree, __VERIFIER_nondet_int());
    destroy(RB_ROOT(&tree));
    return 0;
}
