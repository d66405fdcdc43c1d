/* Inserts into a tree whose leaves point to a sentinel. The twin gives the new leaf the end of the
 * search as its parent. */

#include "gbstree.h"

static void insert(struct tree *tree, int key)
{
    SHAPECHECK_INVARIANT(is_tree(tree)); //~ broken-invariant
    struct node *parent = tree->sentinel, *node = root_of(tree);
    int order = 1;
    while (node != tree->sentinel) {
        order = key < key_of(node) ? -1 : key > key_of(node);
        if (order == 0)
            return;
        parent = node;
        node = order < 0 ? left_of(node) : right_of(node);
    }
    struct node *leaf = new_leaf(tree->sentinel, «node¦parent», key);
    if (order < 0)
        parent->left = leaf;
    else
        parent->right = leaf;
    tree->size++;
}

int main(void)
{
    struct tree *tree = new_tree();
    while (__VERIFIER_nondet_int())
        insert(tree, __VERIFIER_nondet_int());
    destroy(tree);
    return 0;
}
