/* Builds a list and reverses it. The twin advances through the link that it has just turned. */
//@ again: -- -DSTATED

#include "common.h"

struct node {
    struct node *next;
};

#ifdef STATED
static bool is_list(const struct node *node)
{
    return !node || is_list(node->next);
}
#endif

static struct node *build_reversed(void)
{
#ifdef STATED
    SHAPECHECK_ENSURES_RESULT(struct node *result, is_list(result));
#endif
    struct node *list = NULL, *reversed = NULL;
    while (__VERIFIER_nondet_int()) {
        struct node *node = xmalloc(sizeof *node); //~ memory-leak
        node->next = list;
        list = node;
    }
    while (list) {
        struct node *node = list;
        «node->next = reversed;¦»
        list = node->next;
        «¦node->next = reversed;»
        reversed = node;
    }
    return reversed;
}

int main(void)
{
    for (struct node *node = build_reversed(), *next; node; node = next) {
        next = node->next;
        free(node);
    }
    return 0;
}
