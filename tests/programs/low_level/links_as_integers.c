/* Links survive being integers. The twin reads one from a freed node. */

#include <stdint.h>

#include "prelude.h"

struct node {
    uintptr_t next;
};

int main(void)
{
    uintptr_t list = 0;
    while (any()) {
        struct node *node = NEW(struct node);
        node->next = list;
        list = (uintptr_t)node;
    }
    while (list) {
        struct node *node = (struct node *)list;
        «¦list = ((struct node *)list)->next;»
        free(node);
        «list = ((struct node *)list)->next;¦» //~ use-after-free
    }
}
