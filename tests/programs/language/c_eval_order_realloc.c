/* The left side of an assignment may be computed before the call that moves the array. */

#include <stdlib.h>

static int *items;

static int grow(void)
{
    int *bigger = realloc(items, 4096 * sizeof *items);
    if (!bigger)
        exit(1);
    items = bigger;
    return 1;
}

int main(void)
{
    items = malloc(sizeof *items);
    if (!items)
        return 1;
    «¦int value = grow();»
    items[0] = «grow()¦value»; //~ use-after-free
    free(items);
    return 0;
}
