/* Functions that call each other share their summaries. The twin frees a tree before it reads
 * its sibling. */

#include "make.h"

struct node {
    struct node *child, *sibling;
};
static struct node *any_forest(void);

static struct node *any_tree(void)
{
    struct node *node = make(sizeof *node);
    if (any())
        node->child = any_forest();
    return node;
}

static struct node *any_forest(void)
{
    struct node *first = any_tree();
    if (any())
        first->sibling = any_forest();
    return first;
}

static void free_forest(struct node *first);

static void free_tree(struct node *node)
{
    free_forest(node->child);
    free(node);
}

static void free_forest(struct node *first)
{
    if (!first)
        return;
    «¦free_forest(first->sibling);»
    free_tree(first);
    «free_forest(first->sibling);¦» //~ use-after-free
}

int main(void)
{
    free_forest(any_forest());
}
