/* Sorts a list by moving its nodes into one that starts as null. The twin reads a node's link
 * after inserting it, and so loses the rest of the input. */

#include "common.h"

struct node {
    struct node *next;
    int key;
};

static bool is_list(const struct node *node)
{
    while (node)
        node = node->next;
    return true;
}

static struct node *sort(struct node *list)
{
    SHAPECHECK_REQUIRES(is_list(list));
    SHAPECHECK_ENSURES_RESULT(struct node *result, is_list(result));
    struct node *sorted = NULL;
    while (list) {
        struct node *node = list, *before = NULL, *after = sorted;
        «¦list = node->next;»
        while (after && after->key <= node->key) {
            before = after;
            after = after->next;
        }
        node->next = after;
        if (before)
            before->next = node;
        else
            sorted = node;
        «list = node->next;¦»
    }
    return sorted;
}

int main(void)
{
    struct node *list = NULL;
    while (__VERIFIER_nondet_int()) {
        struct node *node = xmalloc(sizeof *node); //~ memory-leak
        *node = (struct node){ list, __VERIFIER_nondet_int() };
        list = node;
    }
    list = sort(list);
    while (list) {
        struct node *next = list->next;
        free(list);
        list = next;
    }
    return 0;
}
