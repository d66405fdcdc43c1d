/* Finds a key in a search tree by recursion, or else the node under which it belongs. The twin
 * reads the key before it tests for the end of the path. */

#include "bstree.h"

static struct node *descend(struct node *parent, struct node *node, int key)
{«¦
    if (!node)
        return parent;»
    if (node->key == key) //~ null-deref
        return node;«
    if (!node)
        return parent;¦»
    return descend(node, key < node->key ? node->left : node->right, key);
}

static struct node *find(struct node *root, int key)
{
    SHAPECHECK_INVARIANT(is_tree(root));
    return descend(NULL, root, key);
}

int main(void)
{
    struct node *root = any_tree();
    struct node *found = find(root, __VERIFIER_nondet_int());
    int key = found ? found->key : 0;
    destroy(root);
    return key < 0;
}
