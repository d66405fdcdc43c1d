/* Grows a tree with parent pointers at any leaf, and frees it with no stack by climbing them. The
 * twin gives every new node the root for its parent. */
//@ again: -- -DSTATED

#include "common.h"

struct node {
    struct node *left, *right, *parent;
};

#ifdef STATED
static bool is_tree(const struct node *node, const struct node *parent)
{
    if (!node)
        return true;
    return node->parent == parent && is_tree(node->left, node) && is_tree(node->right, node);
}
#endif

static struct node *leaf(struct node *parent)
{
    struct node *node = xmalloc(sizeof *node); //~ memory-leak
    *node = (struct node){ .parent = parent };
    return node;
}

static struct node *build(void)
{
#ifdef STATED
    SHAPECHECK_ENSURES_RESULT(struct node *result, is_tree(result, NULL)); //~ broken-invariant
#endif
    struct node *root = leaf(NULL);
    while (__VERIFIER_nondet_int()) {
        struct node *node = root;
        for (;;) {
            struct node **link = __VERIFIER_nondet_int() ? &node->left : &node->right;
            if (!*link) {
                *link = leaf(«root¦node»);
                break;
            }
            node = *link;
        }
    }
    return root;
}

int main(void)
{
    struct node *node = build();
    while (node) {
        if (node->left) { //~ use-after-free
            node = node->left;
        } else if (node->right) {
            node = node->right;
        } else {
            struct node *parent = node->parent;
            if (parent && parent->left == node)
                parent->left = NULL;
            else if (parent)
                parent->right = NULL;
            free(node);
            node = parent;
        }
    }
    return 0;
}
