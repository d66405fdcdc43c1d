/* The red-black tree of BSD's <tree.h>, with three facts that follow from its balance.
 *
 * The library's functions come from one macro, so a fact is attached to an accessor, and only to
 * the uses of it that name a given local variable of the library. */

#include "common.h"

#include <tree.h>

void __VERIFIER_assume(int condition);

struct node {
    RB_ENTRY(node) entry;
    int key;
};

RB_HEAD(tree, node);

static int compare(const struct node *a, const struct node *b)
{
    return a->key < b->key ? -1 : a->key > b->key;
}

static struct node *existing(struct node *node)
{
    __VERIFIER_assume(node != NULL);
    return node;
}

static struct node *with_children(struct node *node)
{
    __VERIFIER_assume(node->entry.rbe_left && node->entry.rbe_right);
    return node;
}

/* Insertion: a red parent is not the root, so the grandparent exists. */
#define LEFT_OF_gparent , existing
/* Removal: the side that lost a black node has a sibling. */
#define COLOR_OF_tmp , existing
/* Removal: if that sibling is red, it has two children. */
#define BLACKENED_tmp , with_children

/* The function that one of the three names above stands for, and nothing for any other name. */
#define FACT(...) SECOND(__VA_ARGS__, , )
#define SECOND(first, second, ...) second

#undef RB_LEFT
#undef RB_COLOR
#undef RB_SET_BLACKRED
#define RB_LEFT(node, field) FACT(LEFT_OF_##node)(node)->field.rbe_left
#define RB_COLOR(node, field) FACT(COLOR_OF_##node)(node)->field.rbe_color
#define RB_SET_BLACKRED(black, red, field) \
    (FACT(BLACKENED_##black)(black)->field.rbe_color = RB_BLACK, (red)->field.rbe_color = RB_RED)

RB_PROTOTYPE(tree, node, entry, compare)
RB_GENERATE(tree, node, entry, compare)

static bool is_tree(const struct node *node, const struct node *parent)
{
    if (!node)
        return true;
    return RB_PARENT(node, entry) == parent && is_tree(RB_LEFT(node, entry), node) &&
           is_tree(RB_RIGHT(node, entry), node);
}

static struct node *new_node(int key)
{
    struct node *node = xmalloc(sizeof *node);
    node->key = key;
    return node;
}

/* Grows a search tree of any form and any colours under a black root, without the library. */
static inline void grow(struct tree *tree)
{
    while (__VERIFIER_nondet_int()) {
        struct node *node = new_node(__VERIFIER_nondet_int());
        struct node **link = &RB_ROOT(tree), *parent = NULL;
        while (*link) {
            parent = *link;
            link = node->key < parent->key ? &RB_LEFT(parent, entry) : &RB_RIGHT(parent, entry);
        }
        RB_SET(node, parent, entry);
        if (!parent || __VERIFIER_nondet_int())
            RB_COLOR(node, entry) = RB_BLACK;
        *link = node;
    }
}

static void destroy(struct node *node)
{
    if (!node)
        return;
    destroy(RB_LEFT(node, entry));
    destroy(RB_RIGHT(node, entry));
    free(node);
}
