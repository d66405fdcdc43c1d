/* A bit field says what a node owns. The twin sets the wrong bit. */

#include "prelude.h"

struct node {
    struct node *next;
    char *name;
    unsigned seen : 1, owns : 1, depth : 6;
};

static char unnamed[1];

int main(void)
{
    struct node *list = NULL;
    while (any()) {
        struct node *node = NEW(struct node);
        node->next = list;
        node->seen = node->depth = 0;
        node->owns = any() != 0;
        node->name = node->owns ? NEW(char) : unnamed;
        list = node;
    }
    for (struct node *node = list; node; node = node->next)
        node->«owns¦seen» = 1;
    while (list) {
        struct node *next = list->next;
        if (list->owns)
            free(list->name); //~ invalid-free
        free(list);
        list = next;
    }
}
