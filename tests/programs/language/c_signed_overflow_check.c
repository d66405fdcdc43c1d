/* A bounds check relies on signed wrap-around, which the optimiser removes. */

#include <limits.h>
#include <stdlib.h>

static char table[256];

static __attribute__((noinline)) int get(int base)
{
    if (base < 0 || «base + 100 < base¦base > INT_MAX - 100»)
        return 0;
    if (base + 100 >= 256)
        return 0;
    return table[base]; //~ out-of-bounds
}

int main(int argc, char **argv)
{
    table[0] = argc;
    return argc > 1 ? get(atoi(argv[1])) : 0;
}
