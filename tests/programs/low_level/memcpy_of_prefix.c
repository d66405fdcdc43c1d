/* Memcpy of a prefix carries only its links. The twin's prefix ends before the link. */

#include <stddef.h>
#include <string.h>

#include "prelude.h"

struct node {
    long key;
    struct node *next;
    char note[16];
};

int main(void)
{
    struct node *list = NULL;
    while (any()) {
        struct node header = { any(), list }, *node = NEW(struct node);
        memcpy(node, &header, offsetof(struct node, «next¦note»));
        list = node;
    }
    while (list) { //~ uninit-read
        struct node *next = list->next;
        free(list);
        list = next;
    }
}
