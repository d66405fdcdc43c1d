/* The splay tree of BSD's <tree.h>. A program may define `COMPARE` as its own comparison. */

#include "common.h"

#include <tree.h>

struct node {
    SPLAY_ENTRY(node) entry;
    int key;
};

SPLAY_HEAD(tree, node);

static int compare(const struct node *a, const struct node *b)
{
    return a->key < b->key ? -1 : a->key > b->key;
}

#ifndef COMPARE
#define COMPARE compare
#endif

static int COMPARE(const struct node *a, const struct node *b);

SPLAY_PROTOTYPE(tree, node, entry, COMPARE)
SPLAY_GENERATE(tree, node, entry, COMPARE)

static bool is_tree(const struct node *node)
{
    return !node || (is_tree(SPLAY_LEFT(node, entry)) && is_tree(SPLAY_RIGHT(node, entry)));
}

static struct node *new_node(int key)
{
    struct node *node = xmalloc(sizeof *node);
    *node = (struct node){ .key = key };
    return node;
}

/* Grows a search tree of any form, without the library. */
static inline void grow(struct tree *tree)
{
    while (__VERIFIER_nondet_int()) {
        int key = __VERIFIER_nondet_int();
        struct node **link = &SPLAY_ROOT(tree);
        while (*link && (*link)->key != key)
            link = key < (*link)->key ? &SPLAY_LEFT(*link, entry) : &SPLAY_RIGHT(*link, entry);
        if (!*link)
            *link = new_node(key);
    }
}

static void destroy(struct node *node)
{
    if (!node)
        return;
    destroy(SPLAY_LEFT(node, entry));
    destroy(SPLAY_RIGHT(node, entry));
    free(node);
}
