/* A tag says which view of a union holds. The twin leaves a stale tag. */

#include "prelude.h"

struct value {
    struct value *next;

    enum { NUMBER, TEXT } tag;

    union {
        long number;
        char *text;
    };
};

int main(void)
{
    struct value *list = NULL;
    while (any()) {
        struct value *value = NEW(struct value);
        if (any())
            *value = (struct value){ list, TEXT, .text = NEW(char) };
        else
            *value = (struct value){ list, NUMBER, .number = any() };
        list = value;
    }
    for (struct value *value = list; value; value = value->next)
        if (value->tag == TEXT && any()) {
            free(value->text);
            value->number = 1;
            «¦value->tag = NUMBER;»
        }
    while (list) {
        struct value *next = list->next;
        if (list->tag == TEXT)
            free(list->text); //~ invalid-free
        free(list);
        list = next;
    }
}
