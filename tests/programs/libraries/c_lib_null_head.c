/* A library function with no main pops from a list that may be empty, as its sibling shows. */
//@ known-miss: UNSOUND: the inferred precondition excludes the empty list

#include <stdlib.h>

struct node {
    struct node *next;
    int value;
};

struct list {
    struct node *head;
};

void list_init(struct list *l)
{
    l->head = NULL;
}

int list_pop(struct list *l)
{
    struct node *n = l->head;
    int value = n->value; //~ null-deref
    l->head = n->next;
    free(n);
    return value;
}
