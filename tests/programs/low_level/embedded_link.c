/* An embedded link is not what was allocated. */

#include <stddef.h>

#include "prelude.h"

struct link {
    struct link *next;
};

struct item {
    long key;
    struct link link;
};

int main(void)
{
    struct link *list = NULL;
    while (any()) {
        struct item *item = NEW(struct item);
        item->link.next = list;
        list = &item->link;
    }
    while (list) {
        struct link *next = list->next;
        free(«list¦(char *)list - offsetof(struct item, link)»); //~ invalid-free
        list = next;
    }
}
