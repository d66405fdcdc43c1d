/* A flexible array is filled when its node is made. The twin leaves no room for the terminator. */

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
        node->text[length] = 0; //~ out-of-bounds
        list = node;
    }
    while (list) {
        struct node *next = list->next;
        free(list);
        list = next;
    }
}
