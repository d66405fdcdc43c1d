/* A link carries a tag in its low bit. The twin does not clear the tag. */

#include <stdint.h>

#include "prelude.h"

struct node {
    uintptr_t next;
    long key;
};

static struct node *target(uintptr_t link)
{
    return (struct node *)(link & ~(uintptr_t)1);
}

int main(void)
{
    struct node *list = NULL;
    while (any()) {
        struct node *node = NEW(struct node);
        node->next = (uintptr_t)list;
        list = node;
    }
    for (struct node *node = list; node; node = target(node->next))
        if (any())
            node->next |= 1;
    while (list) {
        struct node *next = «(struct node *)¦target»(list->next); //~ null-deref|uninit-read
        free(list); //~ invalid-free
        list = next;
    }
}
