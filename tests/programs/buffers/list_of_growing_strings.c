/* Each node of a list has a growing string. The twin leaves no room for the terminator. */

#include <string.h>

#include "prelude.h"

struct text {
    struct text *next;
    char *bytes;
    size_t length, capacity;
};

static void add(struct text *t, char c)
{
    if (t->length«¦ + 1» >= t->capacity) {
        if (t->capacity > 100000)
            return;
        t->bytes = or_abort(realloc(t->bytes, t->capacity *= 2));
    }
    t->bytes[t->length++] = c;
    t->bytes[t->length] = 0; //~ out-of-bounds
}

int main(void)
{
    struct text *list = 0;
    while (any()) {
        struct text *t = or_abort(malloc(sizeof *t));
        *t = (struct text){ list, or_abort(malloc(4)), 0, 4 };
        t->bytes[0] = 0;
        for (list = t; t; t = t->next)
            if (any())
                add(t, any());
    }
    for (struct text *t; (t = list); free(t)) {
        list = t->next;
        free(strcpy(or_abort(malloc(strlen(t->bytes) + 1)), t->bytes));
        free(t->bytes);
    }
}
