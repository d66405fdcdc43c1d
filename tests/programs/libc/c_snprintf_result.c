/* The result of `snprintf` is used as an index, though it counts what did not fit. */

#include <stdio.h>

int main(int argc, char **argv)
{
    char out[8];
    int n = snprintf(out, sizeof out, "%d", argc * 100000000);
    «¦if (n >= 0 && n < 8)»
        out[n] = '\n'; //~ out-of-bounds
    return 0;
}
