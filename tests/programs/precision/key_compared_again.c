/* A key that is compared again picks the same link. The twin compares it differently. */

#include "make.h"

struct node {
    struct node *left, *right, *parent;
    int key;
};

static void insert(struct node **root, int key)
{
    struct node *parent = NULL, *node = *root;
    while (node != NULL) {
        parent = node;
        node = key < node->key ? node->left : node->right;
    }
    node = make(sizeof *node);
    *node = (struct node){ NULL, NULL, parent, key };
    if (parent == NULL)
        *root = node;
    else if (key «<=¦<» parent->key)
        parent->left = node;
    else
        parent->right = node;
}

static void clear(struct node *node)
{
    if (node == NULL)
        return;
    clear(node->left);
    clear(node->right);
    free(node);
}

int main(void)
{
    struct node *root = NULL;
    while (any())
        insert(&root, any());
    clear(root);
}
