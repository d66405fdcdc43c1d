/* `malloc` may reuse the address of a freed block, and then the new block is freed twice. */
//@ known-miss: possible: no run reuses an address

#include <stdlib.h>

int main(void)
{
    char *a = malloc(8);
    if (!a)
        return 1;
    free(a);
    char *b = malloc(8);
    if (!b)
        return 1;
    if (a == b) {
        free(b);
        free(b); //~ double-free
        return 0;
    }
    free(b);
    return 0;
}
