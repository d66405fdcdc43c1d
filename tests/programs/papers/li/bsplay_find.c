/* Finds a key in a BSD splay tree. The twin takes it that the key is there. */
//@ vendored-headers

#include "splay.h"

static int find(struct tree *tree, int key)
{
    SHAPECHECK_INVARIANT(is_tree(SPLAY_ROOT(tree)));
    struct node wanted = { .key = key };
    struct node *found = SPLAY_FIND(tree, tree, &wanted);
    return «found->key¦found ? found->key : -1»; //~ null-deref
}

int main(void)
{
    struct tree tree = SPLAY_INITIALIZER(&tree);
    grow(&tree);
    int key = find(&tree, __VERIFIER_nondet_int());
    destroy(SPLAY_ROOT(&tree));
    return key < 0;
}
