/* The leaves of a tree may point to a static sentinel. The twin overwrites a link. */

#include "make.h"

struct node {
    struct node *left, *right, *parent;
    int key;
};
static struct node nil;

#define NIL (&nil)

static void insert(struct node **root, int key)
{
    struct node *parent = NIL, *node = *root;
    while (node != NIL) {
        parent = node;
        node = key < node->key ? node->left : node->right;
    }
    node = make(sizeof *node);
    *node = (struct node){ NIL, NIL, parent, key };
    if (parent == NIL)
        *root = node;
    else if (key «<=¦<» parent->key)
        parent->left = node;
    else
        parent->right = node;
}

static void clear(struct node *node)
{
    if (node == NIL)
        return;
    clear(node->left);
    clear(node->right);
    free(node);
}

int main(void)
{
    struct node *root = NIL;
    while (any())
        insert(&root, any());
    clear(root);
}
