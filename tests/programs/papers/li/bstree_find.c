/* Finds a key in a search tree, or else the node under which it belongs. The twin tests the wrong
 * cursor for the end of the path. */

#include "bstree.h"

static struct node *find(struct node *root, int key)
{
    SHAPECHECK_INVARIANT(is_tree(root));
    struct node *parent = NULL, *node = root;
    while («root¦node» && node->key != key) { //~ null-deref
        parent = node;
        node = key < node->key ? node->left : node->right;
    }
    return node ? node : parent;
}

int main(void)
{
    struct node *root = any_tree();
    struct node *found = find(root, __VERIFIER_nondet_int());
    int key = found ? found->key : 0;
    destroy(root);
    return key < 0;
}
