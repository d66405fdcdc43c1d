/* A doubly linked list. The twin has no back links. */

#include <shapecheck.h>
#include <stddef.h>

#include "prelude.h"

typedef struct item {
    struct item *next, *prev;
    int value;
} item;

// CHECKERS

int main(void)
{
    item *list = NULL;
    while (any()) {
        item *new = or_abort(malloc(sizeof *new));
        *new = (item){ list, NULL, any() };
        «¦if (list)
            list->prev = new;»
        list = new;
    }
    SHAPECHECK_CHECK(is_item(list, NULL)); //~ broken-invariant
    while (list && list->next)
        list = list->next;
    while (list) {
        item *prev = list->prev;
        free(list);
        list = prev;
    }
}
