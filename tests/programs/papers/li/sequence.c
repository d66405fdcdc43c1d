/* Insertions one after another, with no loop at whose head the cases could be merged.
 *
 * Give `-DINSERTIONS=1` or `32`, and `-DRED_BLACK` or `-DAVL`. The twin frees the root twice. */
//@ vendored-headers
//@ args: -- -DAVL -DINSERTIONS=32
//@ again: -- -DRED_BLACK -DINSERTIONS=32

#if defined RED_BLACK

#include "rbtree.h"

#define IS_TREE(root) is_tree(root, NULL)

static struct node *any_tree(void)
{
    struct tree tree = RB_INITIALIZER(&tree);
    grow(&tree);
    return RB_ROOT(&tree);
}

static struct node *insert(struct node *root, int key)
{
    struct tree tree = { root };
    struct node *node = new_node(key);
    if (RB_INSERT(tree, &tree, node))
        free(node);
    return RB_ROOT(&tree);
}

#elif defined AVL

#include "avl.h"

#define IS_TREE(root) is_tree(root)
#define insert avl_insert

/* Any AVL tree of that height, with any keys. */
static struct node *balanced_tree(int height)
{
    if (height <= 0)
        return NULL;
    struct node *node = new_node(__VERIFIER_nondet_int());
    if (height > 1 && __VERIFIER_nondet_int())
        node->balance = __VERIFIER_nondet_int() ? 1 : -1;
    node->child[0] = balanced_tree(height - 1 - (node->balance > 0));
    node->child[1] = balanced_tree(height - 1 - (node->balance < 0));
    return node;
}

static struct node *any_tree(void)
{
    int height = 0;
    while (__VERIFIER_nondet_int())
        height++;
    return balanced_tree(height);
}

#else
#error "define RED_BLACK or AVL"
#endif

#define TIMES_1(statement) statement
#define TIMES_2(statement) statement; statement
#define TIMES_8(statement) TIMES_2(TIMES_2(TIMES_2(statement)))
#define TIMES_32(statement) TIMES_2(TIMES_2(TIMES_8(statement)))
#define PASTE(a, b) a##b
#define TIMES(count, statement) PASTE(TIMES_, count)(statement)

int main(void)
{
    struct node *root = any_tree();
    SHAPECHECK_CHECK(IS_TREE(root));
    TIMES(INSERTIONS, root = insert(root, __VERIFIER_nondet_int()));
    SHAPECHECK_CHECK(IS_TREE(root));
    destroy(root);
    «free(root); //~ double-free
    ¦»return 0;
}
