/* A stack of strings lies between other fields. The twin frees a string that stays on the stack. */

#include <string.h>

#include "prelude.h"

struct stack {
    int top;
    char *items[100];
    int is_long;
};

int main(void)
{
    struct stack *s = or_abort(malloc(sizeof *s));
    s->top = s->is_long = 0;
    while (any()) {
        if (any() && s->top < 100)
            s->items[s->top++] = or_abort(strdup(any() ? "hello" : "a"));
        else if (s->top > 0) {
            char *text = s->items[«s->top - 1¦--s->top»];
            s->is_long = strlen(text) > 3;
            free(text);
            «break;¦»
        }
    }
    while (s->top)
        free(s->items[--s->top]); //~ double-free
    free(s);
}
