/* Nested structs are copied whole. The twin gives two nodes the same name. */

#include "prelude.h"

struct text {
    char *bytes;
    int length;
};

struct node {
    struct {
        int id;
        struct text name;
    } entry;

    struct {
        struct node *next;
    } links;
};

int main(void)
{
    struct node *list = NULL;
    while (any()) {
        struct node *node = NEW(struct node);
        node->entry.name = (struct text){ NEW(char), 1 };
        node->links.next = list;
        list = node;
    }
    if (list && list->links.next) {
        struct text first = list->entry.name;
        list->entry.name = list->links.next->entry.name;
        list->links.next->entry.name = «list->entry.name¦first»;
    }
    while (list) {
        struct node copy = *list;
        free(list);
        free(copy.entry.name.bytes); //~ double-free
        list = copy.links.next;
    }
}
