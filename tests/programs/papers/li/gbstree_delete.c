/* Deletes from a tree whose leaves point to a sentinel. A node with two children gives its place to
 * its successor. The twin leaves the left subtree with its old parent. */

#include "gbstree.h"

static void set_parent(const struct tree *tree, struct node *node, struct node *parent)
{
    assert(node != NULL);
    if (node != tree->sentinel)
        node->parent = parent;
}

/* Hangs `heir` where `node` hangs. */
static void replace(const struct tree *tree, const struct node *node, struct node *heir)
{
    struct node *parent = parent_of(node);
    if (left_of(parent) == node)
        parent->left = heir;
    else
        parent->right = heir;
    set_parent(tree, heir, parent);
}

static void delete(struct tree *tree, int key)
{
    SHAPECHECK_INVARIANT(is_tree(tree)); //~ broken-invariant
    struct node *node = search(tree, key);
    if (!node)
        return;
    struct node *left = left_of(node), *right = right_of(node);
    if (left == tree->sentinel) {
        replace(tree, node, right);
    } else if (right == tree->sentinel) {
        replace(tree, node, left);
    } else {
        struct node *heir = right;
        while (left_of(heir) != tree->sentinel)
            heir = left_of(heir);
        if (heir != right) {
            replace(tree, heir, right_of(heir));
            heir->right = right;
            set_parent(tree, right, heir);
        }
        heir->left = left;«¦
        set_parent(tree, left, heir);»
        replace(tree, node, heir);
    }
    tree->size--;
    free(node);
}

int main(void)
{
    struct tree *tree = any_tree();
    while (__VERIFIER_nondet_int())
        delete(tree, __VERIFIER_nondet_int());
    destroy(tree);
    return 0;
}
