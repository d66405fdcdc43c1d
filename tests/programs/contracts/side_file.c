/* A side file gives contracts to private functions, and is not itself listed. The twin leaves a
 * stale back link. */
//@ args: --contracts side_file.c=auxiliary/reverse_contract.c

#include <stdlib.h>

struct node {
    struct node *next, *prev;
};

int __VERIFIER_nondet_int(void);

static struct node *push(struct node *list)
{
    struct node *node = malloc(sizeof *node);
    if (!node)
        abort();
    node->next = list;
    node->prev = NULL;
    if (list)
        list->prev = node;
    return node;
}

static struct node *reverse(struct node *list)
{
    struct node *last = NULL;
    while (list) {
        last = list;
        list = last->next;
        last->next = last->prev;
        «¦last->prev = list;»
    }
    return last;
}

int main(void)
{
    struct node *list = NULL;
    while (__VERIFIER_nondet_int())
        list = push(list);
    list = reverse(list);
    while (list) {
        struct node *next = list->next;
        free(list);
        list = next;
    }
    return 0;
}
