/* Removes from a BSD splay tree. The twin frees the new root in place of the old one.
 *
 * The library splays the left subtree of the removed root, and overwrites the right link of the
 * node that comes up. That loses nothing only because the keys are in order. */
//@ vendored-headers

#define COMPARE compare_in_order
#include "splay.h"

void __VERIFIER_assume(int condition);

/* The root, while it is being removed. */
static const struct node *leaving;

static int compare_in_order(const struct node *a, const struct node *b)
{
    int order = compare(a, b);
    if (a == leaving && b != leaving)
        __VERIFIER_assume(order > 0); /* The keys to the left of the root are smaller. */
    return order;
}

static void delete(struct tree *tree, int key)
{
    SHAPECHECK_INVARIANT(is_tree(SPLAY_ROOT(tree))); //~ broken-invariant
    struct node wanted = { .key = key };
    struct node *node = SPLAY_FIND(tree, tree, &wanted);
    if (!node)
        return;
    leaving = node;
    SPLAY_REMOVE(tree, tree, node);
    leaving = NULL;
    free(«SPLAY_ROOT(tree)¦node»);
}

int main(void)
{
    struct tree tree = SPLAY_INITIALIZER(&tree);
    grow(&tree);
    while (__VERIFIER_nondet_int())
        delete(&tree, __VERIFIER_nondet_int());
    destroy(SPLAY_ROOT(&tree));
    return 0;
}
