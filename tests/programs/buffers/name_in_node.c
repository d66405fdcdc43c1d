/* A name is copied into a node before its link is set. The twin copies more than fits. */

#include <string.h>

#include "prelude.h"

struct node {
    char name[32];
    struct node *next;
};

int main(void)
{
    struct node *list = 0;
    while (any()) {
        char word[64];
        int length = 0;
        while (length < 63 && any())
            word[length++] = 'a';
        word[length] = 0;
        struct node *node = or_abort(calloc(1, sizeof *node));
        strncpy(node->name, word, «63¦31»); //~ out-of-bounds
        node->next = list;
        list = node;
    }
    int found = 0;
    for (struct node *node; (node = list); free(node)) {
        list = node->next;
        if (!strcmp(node->name, "aa"))
            found = 1;
    }
    return found;
}
