/* An AVL tree with no parent pointers. Insertion works from the top down, without recursion. */

#include "common.h"

void __VERIFIER_assume(int condition);

struct node {
    struct node *child[2];
    /* The height of `child[1]` less that of `child[0]`. */
    int balance;
    int key;
};

static bool is_tree(const struct node *node)
{
    return !node || (is_tree(node->child[0]) && is_tree(node->child[1]));
}

static struct node *new_node(int key)
{
    struct node *node = xmalloc(sizeof *node);
    *node = (struct node){ .key = key };
    return node;
}

static inline int side_of(const struct node *node, int key)
{
    return node->key < key;
}

/* Lifts the child on `side` above `node`. */
static inline struct node *lift(struct node *node, int side)
{
    struct node *child = node->child[side];
    node->child[side] = child->child[!side];
    child->child[!side] = node;
    return child;
}

/* Mends a node that is two levels taller on `side`, and returns the node that takes its place. */
static inline struct node *rebalance(struct node *node, int side)
{
    int lean = side ? 1 : -1;
    struct node *child = node->child[side];
    __VERIFIER_assume(child != NULL); /* The taller side is not empty. */
    if (child->balance == lean) {
        node->balance = child->balance = 0;
        return lift(node, side);
    }
    struct node *inner = child->child[!side];
    __VERIFIER_assume(inner != NULL); /* The child leans inwards. */
    node->balance = inner->balance == lean ? -lean : 0;
    child->balance = inner->balance == -lean ? lean : 0;
    inner->balance = 0;
    node->child[side] = lift(child, !side);
    return lift(node, side);
}

/* Returns the new root. */
static inline struct node *avl_insert(struct node *root, int key)
{
    SHAPECHECK_REQUIRES(is_tree(root));
    SHAPECHECK_ENSURES_RESULT(struct node *result, is_tree(result));
    if (!root)
        return new_node(key);

    /* `pivot` is the last node on the path that leans, the only one that can need a rotation. */
    struct node top = { .child = { NULL, root } };
    struct node *above = &top, *pivot = root, *node = root;
    int side;
    for (;;) {
        side = side_of(node, key);
        struct node *next = node->child[side];
        if (!next)
            break;
        if (next->balance != 0) {
            above = node;
            pivot = next;
        }
        node = next;
    }
    struct node *leaf = node->child[side] = new_node(key);

    for (node = pivot; node != leaf; node = node->child[side]) {
        __VERIFIER_assume(node != NULL); /* The same key takes the same path, to the new leaf. */
        side = side_of(node, key);
        node->balance += side ? 1 : -1;
    }

    if (pivot->balance < -1 || pivot->balance > 1) {
        struct node *mended = rebalance(pivot, side_of(pivot, key));
        above->child[above->child[1] == pivot] = mended;
    }
    return top.child[1];
}

/* Grows a search tree of any form, which need not be balanced. */
static inline struct node *grow(void)
{
    struct node *root = NULL;
    while (__VERIFIER_nondet_int()) {
        int key = __VERIFIER_nondet_int();
        struct node **link = &root;
        while (*link)
            link = key < (*link)->key ? &(*link)->child[0] : &(*link)->child[1];
        *link = new_node(key);
    }
    return root;
}

static inline void destroy(struct node *node)
{
    if (!node)
        return;
    destroy(node->child[0]);
    destroy(node->child[1]);
    free(node);
}
