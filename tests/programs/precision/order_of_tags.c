/* A list keeps the order of its tags. The twin may have a second footer. */

#include "make.h"

enum kind { BODY, FOOTER, END };

struct part {
    struct part *next;
    enum kind kind;
};

static struct part *push(struct part *next, enum kind kind)
{
    struct part *part = make(sizeof *part);
    *part = (struct part){ next, kind };
    return part;
}

int main(void)
{
    struct part *list = push(push(NULL, END), FOOTER);
    while (any())
        list = push(list, «any() ? BODY : FOOTER¦BODY»);
    while (list->kind != FOOTER) {
        struct part *part = list;
        list = part->next;
        free(part);
    }
    free(list->next);
    free(list);
}
