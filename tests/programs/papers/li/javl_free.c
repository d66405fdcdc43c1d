/* Frees an AVL tree without recursion, by rotating its left links away. The twin reads the right
 * link of a node that it has freed. */

#include "avl.h"

static void free_tree(struct node **root)
{
    SHAPECHECK_INVARIANT(is_tree(*root));
    struct node *node = *root;
    while (node) {
        if (node->child[0]) {
            node = lift(node, 0);
        } else {
            «¦struct node *rest = node->child[1];
            »free(node);
            node = «node->child[1]¦rest»; //~ use-after-free
        }
    }
    *root = NULL;
}

int main(void)
{
    struct node *root = grow();
    free_tree(&root);
    return 0;
}
