/* Removes an element from a doubly linked list, whose checker is a loop. The twin leaves the
 * successor's back link pointing at the freed node. */

#include "common.h"

struct node {
    struct node *next, *prev;
    int value;
};

static bool is_dll(const struct node *node)
{
    for (const struct node *prev = NULL; node; prev = node, node = node->next)
        if (node->prev != prev)
            return false;
    return true;
}

static struct node *remove_value(struct node *list, int value)
{
    SHAPECHECK_REQUIRES(is_dll(list));
    SHAPECHECK_ENSURES_RESULT(struct node *result, is_dll(result)); //~ broken-invariant
    struct node *node = list;
    while (node && node->value != value)
        node = node->next;
    if (!node)
        return list;
    if (node->prev)
        node->prev->next = node->next;
    else
        list = node->next;
    if (node->next« && !node->prev¦»)
        node->next->prev = node->prev;
    free(node);
    return list;
}

int main(void)
{
    struct node *list = NULL;
    while (__VERIFIER_nondet_int()) {
        struct node *node = xmalloc(sizeof *node);
        *node = (struct node){ .next = list, .value = __VERIFIER_nondet_int() };
        if (list)
            list->prev = node;
        list = node;
    }
    while (__VERIFIER_nondet_int())
        list = remove_value(list, __VERIFIER_nondet_int());
    while (list) {
        struct node *next = list->next;
        free(list);
        list = next;
    }
    return 0;
}
