/* Finds a key in a search tree with parent pointers. The twin reads the key before it tests for
 * the end of the path. */

#include "common.h"

struct node {
    struct node *left, *right, *parent;
    int key;
};

static bool is_tree(const struct node *node, const struct node *parent)
{
    if (!node)
        return true;
    return node->parent == parent && is_tree(node->left, node) && is_tree(node->right, node);
}

static struct node *find(struct node *root, int key)
{
    SHAPECHECK_INVARIANT(is_tree(root, NULL));
    struct node *node = root;
    while («node->key != key && node¦node && node->key != key») //~ null-deref
        node = key < node->key ? node->left : node->right;
    return node;
}

static void insert(struct node **root, int key)
{
    SHAPECHECK_INVARIANT(is_tree(*root, NULL));
    struct node **link = root, *parent = NULL;
    while (*link) {
        parent = *link;
        link = key < parent->key ? &parent->left : &parent->right;
    }
    *link = xmalloc(sizeof **link);
    **link = (struct node){ .parent = parent, .key = key };
}

static void destroy(struct node *node)
{
    if (!node)
        return;
    destroy(node->left);
    destroy(node->right);
    free(node);
}

int main(void)
{
    struct node *root = NULL;
    while (__VERIFIER_nondet_int())
        insert(&root, __VERIFIER_nondet_int());
    struct node *found = find(root, __VERIFIER_nondet_int());
    bool is_leaf = found && !found->left && !found->right;
    destroy(root);
    return is_leaf;
}
