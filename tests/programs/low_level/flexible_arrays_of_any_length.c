/* Each node has a flexible array of its own length. The twin leaves no room for the terminator. */

#include <string.h>

#include "prelude.h"

struct node {
    struct node *next;
    size_t length;
    char text[];
};

int main(void)
{
    struct node *list = NULL;
    while (any()) {
        size_t length = (unsigned char)any();
        struct node *node = or_abort(malloc(sizeof *node + length«¦ + 1»));
        node->next = list;
        node->length = length;
        memset(node->text, 'x', length);
        list = node;
    }
    while (list) {
        struct node *next = list->next;
        list->text[list->length] = 0; //~ out-of-bounds
        free(list);
        list = next;
    }
}
