/* A binary tree with room for a walk that keeps its stack in reversed links. */

#include "common.h"

enum mark { UNSEEN, IN_LEFT, IN_RIGHT, DONE };

struct node {
    struct node *left, *right;
    enum mark mark;
};

#ifdef STATED
static bool is_tree(const struct node *node, enum mark mark)
{
    return !node || (node->mark == mark && is_tree(node->left, mark) && is_tree(node->right, mark));
}
#endif

static struct node *build(void)
{
    if (!__VERIFIER_nondet_int())
        return NULL;
    struct node *node = xmalloc(sizeof *node);
    node->mark = UNSEEN;
    node->left = build();
    node->right = build();
    return node;
}
