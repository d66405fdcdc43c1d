/* Finds a key in a tree whose leaves point to a sentinel. The twin takes the sentinel for the sign
 * of a missing key. */

#include "gbstree.h"

static int find(const struct tree *tree, int key)
{
    SHAPECHECK_INVARIANT(is_tree(tree));
    struct node *found = search(tree, key);
    return found != «tree->sentinel¦NULL» ? found->key : -1; //~ null-deref
}

int main(void)
{
    struct tree *tree = any_tree();
    int key = find(tree, __VERIFIER_nondet_int());
    destroy(tree);
    return key < 0;
}
