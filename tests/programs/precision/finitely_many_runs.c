/* A program with finitely many runs is proved by trying them all. */

#include "make.h"

struct item {
    struct item *next;
    int square;
};

int main(void)
{
    struct item *list = NULL;
    for (int i = 0; i < «7¦6» && any(); i++) {
        struct item *item = make(sizeof *item);
        *item = (struct item){ list, i * i };
        list = item;
    }
    while (list) {
        struct item *item = list;
        list = item->next;
        if (item->square < 30)
            free(item);
    }
}
