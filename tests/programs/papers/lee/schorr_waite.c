/* Marks a tree by the Schorr-Waite walk, which must put every link back. The twin climbs out of a
 * right subtree and leaves the link reversed. */
//@ again: -- -DSTATED

#include "marked_tree.h"

static struct node *mark_all(struct node *node)
{
#ifdef STATED
    SHAPECHECK_REQUIRES(is_tree(node, UNSEEN));
    SHAPECHECK_ENSURES_RESULT(struct node *result, is_tree(result, DONE)); //~ broken-invariant
#endif
    struct node *up = NULL;
    for (;;) {
        if (node && node->mark == UNSEEN) {
            struct node *left = node->left;
            node->mark = IN_LEFT;
            node->left = up;
            up = node;
            node = left;
        } else if (!up) {
            return node;
        } else if (up->mark == IN_LEFT) {
            struct node *right = up->right;
            up->mark = IN_RIGHT;
            up->right = up->left;
            up->left = node;
            node = right;
        } else {
            struct node *above = up->right;
            up->mark = DONE;
            «¦up->right = node;»
            node = up;
            up = above;
        }
    }
}

static void destroy(struct node *node)
{
    if (!node)
        return;
    struct node *left = node->left, *right = node->right; //~ use-after-free
    free(node);
    destroy(left);
    destroy(right);
}

int main(void)
{
    destroy(mark_all(build()));
    return 0;
}
