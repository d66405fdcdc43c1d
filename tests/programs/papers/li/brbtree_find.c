/* Finds a key in a BSD red-black tree. The twin takes it that the key is there. */
//@ vendored-headers

#include "rbtree.h"

static int find(struct tree *tree, int key)
{
    SHAPECHECK_INVARIANT(is_tree(RB_ROOT(tree), NULL));
    struct node wanted = { .key = key };
    struct node *found = RB_FIND(tree, tree, &wanted);
    return «found->key¦found ? found->key : -1»; //~ null-deref
}

int main(void)
{
    struct tree tree = RB_INITIALIZER(&tree);
    grow(&tree);
    int key = find(&tree, __VERIFIER_nondet_int());
    destroy(RB_ROOT(&tree));
    return key < 0;
}
