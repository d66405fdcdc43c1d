/* Builds a doubly linked list, walks to its end and frees it backwards. The twin sets no back link. */
//@ again: -- -DSTATED

#include "common.h"

struct node {
    struct node *next, *prev;
};

#ifdef STATED
static bool is_dll(const struct node *node, const struct node *prev)
{
    return !node || (node->prev == prev && is_dll(node->next, node));
}
#endif

static struct node *build(void)
{
#ifdef STATED
    SHAPECHECK_ENSURES_RESULT(struct node *result, is_dll(result, NULL)); //~ broken-invariant
#endif
    struct node *list = NULL;
    while (__VERIFIER_nondet_int()) {
        struct node *node = xmalloc(sizeof *node); //~ memory-leak
        node->next = list;
        node->prev = NULL;
        «¦if (list)
            list->prev = node;»
        list = node;
    }
    return list;
}

int main(void)
{
    struct node *node = build();
    while (node && node->next)
        node = node->next;
    while (node) {
        struct node *prev = node->prev;
        free(node);
        node = prev;
    }
    return 0;
}
