/* A search tree with parent pointers under a sentinel. The root is the sentinel's right child, and
 * every missing child points back to the sentinel. */

#include "common.h"

#include <assert.h>

struct node {
    struct node *left, *right, *parent;
    int key;
};

struct tree {
    struct node *sentinel;
    unsigned long size;
};

static bool is_subtree(const struct node *node, const struct node *parent,
                       const struct node *sentinel)
{
    if (node == sentinel)
        return true;
    return node && node->parent == parent && is_subtree(node->left, node, sentinel) &&
           is_subtree(node->right, node, sentinel);
}

static bool is_tree(const struct tree *tree)
{
    const struct node *sentinel = tree->sentinel;
    return sentinel->left == sentinel && is_subtree(sentinel->right, sentinel, sentinel);
}

static inline struct node *left_of(const struct node *node)
{
    assert(node != NULL);
    return node->left;
}

static inline struct node *right_of(const struct node *node)
{
    assert(node != NULL);
    return node->right;
}

static inline struct node *parent_of(const struct node *node)
{
    assert(node != NULL);
    return node->parent;
}

static inline int key_of(const struct node *node)
{
    assert(node != NULL);
    return node->key;
}

static inline struct node *root_of(const struct tree *tree)
{
    assert(tree != NULL);
    return right_of(tree->sentinel);
}

static inline struct node *search(const struct tree *tree, int key)
{
    struct node *node = root_of(tree);
    while (node != tree->sentinel) {
        if (key == key_of(node))
            return node;
        node = key < key_of(node) ? left_of(node) : right_of(node);
    }
    return NULL;
}

static struct node *new_leaf(struct node *sentinel, struct node *parent, int key)
{
    struct node *node = xmalloc(sizeof *node);
    *node = (struct node){ .left = sentinel, .right = sentinel, .parent = parent, .key = key };
    return node;
}

static struct tree *new_tree(void)
{
    struct tree *tree = xmalloc(sizeof *tree);
    struct node *sentinel = xmalloc(sizeof *sentinel);
    *sentinel = (struct node){ .left = sentinel, .right = sentinel, .parent = sentinel };
    *tree = (struct tree){ .sentinel = sentinel };
    return tree;
}

static inline struct tree *any_tree(void)
{
    struct tree *tree = new_tree();
    while (__VERIFIER_nondet_int()) {
        int key = __VERIFIER_nondet_int();
        struct node *parent = tree->sentinel, **link = &parent->right;
        while (*link != tree->sentinel) {
            parent = *link;
            link = key < parent->key ? &parent->left : &parent->right;
        }
        *link = new_leaf(tree->sentinel, parent, key);
        tree->size++;
    }
    return tree;
}

static void free_subtree(struct node *node, const struct node *sentinel)
{
    if (node == sentinel)
        return;
    free_subtree(left_of(node), sentinel);
    free_subtree(right_of(node), sentinel);
    free(node);
}

static void destroy(struct tree *tree)
{
    free_subtree(root_of(tree), tree->sentinel);
    free(tree->sentinel);
    free(tree);
}
