/* A singly linked list of keys. */

#include "common.h"

struct node {
    struct node *next;
    int key;
};

static bool is_list(const struct node *node)
{
    return !node || is_list(node->next);
}

static struct node *any_list(void)
{
    struct node *list = NULL;
    while (__VERIFIER_nondet_int()) {
        struct node *node = xmalloc(sizeof *node);
        *node = (struct node){ .next = list, .key = __VERIFIER_nondet_int() };
        list = node;
    }
    return list;
}

static void destroy(struct node *list)
{
    while (list) {
        struct node *next = list->next;
        free(list);
        list = next;
    }
}
