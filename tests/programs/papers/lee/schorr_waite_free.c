/* Frees a tree by the Schorr-Waite walk. The twin frees a node on leaving its left subtree, while
 * the path back still runs through it. */
//@ again: -- -DSTATED

#include "marked_tree.h"

static void dispose(struct node *node)
{
    struct node *up = NULL;
    while (node || up) {
        if (node) {
            struct node *left = node->left;
            node->mark = IN_LEFT;
            node->left = up;
            up = node;
            node = left;
        } else if (up->mark == IN_LEFT) { //~ use-after-free
            node = up->right;
            up->mark = IN_RIGHT;
            up->right = up->left;
            «free(up);¦»
        } else {
            struct node *above = up->right;
            «¦free(up);»
            up = above;
        }
    }
}

int main(void)
{
    struct node *tree = build();
#ifdef STATED
    SHAPECHECK_CHECK(is_tree(tree, UNSEEN));
#endif
    dispose(tree);
    return 0;
}
