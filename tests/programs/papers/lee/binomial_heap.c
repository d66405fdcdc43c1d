/* Builds a binomial heap: a list of trees whose nodes know their first child, next sibling and
 * parent. It is freed with no stack. The twin links two trees without setting the parent. */
//@ again: -- -DSTATED

#include "common.h"

struct node {
    struct node *child, *sibling, *parent;
    int key;
    unsigned degree;
};

#ifdef STATED
static bool is_forest(const struct node *node, const struct node *parent)
{
    if (!node)
        return true;
    return node->parent == parent && is_forest(node->child, node)
        && is_forest(node->sibling, parent);
}
#endif

static struct node *insert(struct node *heap, int key)
{
#ifdef STATED
    SHAPECHECK_ENSURES_RESULT(struct node *result, is_forest(result, NULL)); //~ broken-invariant
#endif
    struct node *tree = xmalloc(sizeof *tree); //~ memory-leak
    *tree = (struct node){ .key = key };
    while (heap && heap->degree == tree->degree) {
        struct node *loser = heap;
        heap = heap->sibling;
        if (loser->key < tree->key) {
            struct node *winner = loser;
            loser = tree;
            tree = winner;
        }
        «¦loser->parent = tree;»
        loser->sibling = tree->child;
        tree->child = loser;
        tree->degree++;
    }
    tree->sibling = heap;
    return tree;
}

static void destroy(struct node *node)
{
    while (node) {
        if (node->child) { //~ use-after-free
            node = node->child;
            continue;
        }
        struct node *parent = node->parent, *sibling = node->sibling;
        if (parent)
            parent->child = sibling;
        free(node);
        node = sibling ? sibling : parent;
    }
}

int main(void)
{
    struct node *heap = NULL;
    while (__VERIFIER_nondet_int())
        heap = insert(heap, __VERIFIER_nondet_int());
    destroy(heap);
    return 0;
}
