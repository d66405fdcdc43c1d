/* A binary search tree. */

#include "common.h"

struct node {
    struct node *left, *right;
    int key;
};

static bool is_tree(const struct node *node)
{
    return !node || (is_tree(node->left) && is_tree(node->right));
}

static struct node *any_tree(void)
{
    struct node *root = NULL;
    while (__VERIFIER_nondet_int()) {
        int key = __VERIFIER_nondet_int();
        struct node **link = &root;
        while (*link)
            link = key < (*link)->key ? &(*link)->left : &(*link)->right;
        *link = xmalloc(sizeof **link);
        **link = (struct node){ .key = key };
    }
    return root;
}

static void destroy(struct node *node)
{
    if (!node)
        return;
    destroy(node->left);
    destroy(node->right);
    free(node);
}
