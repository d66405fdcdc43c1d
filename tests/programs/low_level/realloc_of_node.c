/* Realloc keeps a node's links but not its address. */

#include "prelude.h"

struct node {
    struct node *next;
    char bytes[];
};

int main(void)
{
    struct node *list = NULL;
    while (any()) {
        struct node *node = or_abort(malloc(sizeof *node + 8));
        node->next = list;
        list = node;
    }
    for (struct node **link = &list; *link; link = &(*link)->next) { //~ use-after-free
        struct node *grown = realloc(*link, sizeof *grown + 32);
        if (!grown)
            break;
        grown->bytes[31] = 0;
        «¦*link = grown;»
    }
    while (list) {
        struct node *next = list->next;
        free(list);
        list = next;
    }
}
