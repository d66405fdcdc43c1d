/* Arguments are evaluated in any order, so one may be read after another has freed it. */

#include <stdlib.h>

static int peek(int *cell) { return *cell; }

static int take(int *cell)
{
    int value = *cell;
    free(cell);
    return value;
}

static int sum(int a, int b) { return a ^ b; }

int main(void)
{
    int *cell = calloc(1, sizeof *cell);
    if (!cell)
        return 1;
    int result = sum(*cell, «take¦peek»(cell)); //~ use-after-free
    «¦take(cell);»
    return result;
}
