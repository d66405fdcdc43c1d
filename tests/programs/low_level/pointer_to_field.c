/* Pointers to fields live as long as their node. */

#include "prelude.h"

struct node {
    int key, hits;
    struct node *next;
};

int main(void)
{
    struct node *list = NULL, **end = &list;
    int spare = 0, *counter = &spare;
    while (any()) {
        *end = NEW(struct node);
        **end = (struct node){ any(), 0, NULL };
        end = &(*end)->next;
    }
    for (struct node *node = list; node; node = node->next)
        if (node->key == 7)
            counter = &node->hits;
    «¦*counter = 1;»
    while (list) {
        struct node *next = list->next;
        free(list);
        list = next;
    }
    «*counter = 1;¦» //~ use-after-free
}
