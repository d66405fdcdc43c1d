/* Finds a key in an AVL tree. The twin does not test for the end of the path. */

#include "avl.h"

static struct node *find(struct node *root, int key)
{
    SHAPECHECK_INVARIANT(is_tree(root));
    struct node *node = root;
    while («root¦node» && node->key != key) //~ null-deref
        node = node->child[side_of(node, key)];
    return node;
}

int main(void)
{
    struct node *root = grow();
    struct node *found = find(root, __VERIFIER_nondet_int());
    int balance = found ? found->balance : 0;
    destroy(root);
    return balance;
}
