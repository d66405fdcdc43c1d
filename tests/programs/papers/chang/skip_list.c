/* Chooses afresh which nodes of a two-level skip list are on its express lane. The checkers call
 * each other. The twin leaves a demoted node its express link. */

#include "common.h"

struct node {
    struct node *next;
    struct node *skip; /* The next express node; null in the last one and in local nodes. */
    int key;
};

static bool is_express(const struct node *node);

static bool is_local(const struct node *node, const struct node *stop)
{
    if (node == stop)
        return is_express(node);
    return node && !node->skip && is_local(node->next, stop);
}

static bool is_express(const struct node *node)
{
    return !node || is_local(node->next, node->skip);
}

static void rebalance(struct node *list)
{
    SHAPECHECK_INVARIANT(is_express(list)); //~ broken-invariant
    if (!list)
        return;
    struct node *express = list;
    for (struct node *node = list->next; node; node = node->next) {
        if (__VERIFIER_nondet_int()) {
            express->skip = node;
            express = node;
        }«¦ else {
            node->skip = NULL;
        }»
    }
    express->skip = NULL;
}

int main(void)
{
    struct node *list = NULL;
    while (__VERIFIER_nondet_int()) {
        struct node *node = xmalloc(sizeof *node);
        *node = (struct node){ list, list, __VERIFIER_nondet_int() };
        list = node;
    }
    while (__VERIFIER_nondet_int())
        rebalance(list);
    while (list) {
        struct node *next = list->next;
        free(list);
        list = next;
    }
    return 0;
}
