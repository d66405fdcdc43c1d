/* A recursion may be given links of its callers to fill. The twin gives it the wrong link. */

#include "prelude.h"

struct node {
    struct node *left, *right;
    int key;
};

static void split(struct node *node, int key, struct node **low, struct node **high)
{
    if (!node) {
        *low = *high = NULL;
    } else if (node->key < key) {
        split(node->right, key, &node->«left¦right», high);
        *low = node;
    } else {
        split(node->left, key, low, &node->left);
        *high = node;
    }
}

static void clear(struct node *node)
{
    if (!node)
        return;
    clear(node->left); //~ use-after-free
    clear(node->right);
    free(node);
}

int main(void)
{
    struct node *root = NULL;
    while (any()) {
        struct node *node = or_abort(calloc(1, sizeof *node)); //~ memory-leak
        node->key = any();
        split(root, node->key, &node->left, &node->right);
        root = node;
    }
    clear(root);
}
