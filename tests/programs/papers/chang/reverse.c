/* Reverses a list in place. The twin returns the old head, which is now the last node. */

#include "common.h"

struct node {
    struct node *next;
    int value;
};

static bool is_list(const struct node *node)
{
    return !node || is_list(node->next);
}

static struct node *reverse(struct node *list)
{
    SHAPECHECK_REQUIRES(is_list(list));
    SHAPECHECK_ENSURES_RESULT(struct node *result, is_list(result));
    struct node *reversed = NULL;
    for (struct node *node = list, *next; node; node = next) {
        next = node->next;
        node->next = reversed;
        reversed = node;
    }
    return «list¦reversed»;
}

int main(void)
{
    struct node *list = NULL;
    while (__VERIFIER_nondet_int()) {
        struct node *node = xmalloc(sizeof *node); //~ memory-leak
        *node = (struct node){ list, __VERIFIER_nondet_int() };
        list = node;
    }
    list = reverse(list);
    while (list) {
        struct node *next = list->next;
        free(list);
        list = next;
    }
    return 0;
}
