/* `realloc` may give back the address that it was given. */
//@ known-miss: possible: no run reuses an address

#include <stdint.h>
#include <stdlib.h>

int main(void)
{
    char *block = malloc(8);
    if (!block)
        return 1;
    uintptr_t before = (uintptr_t)block;
    char *resized = realloc(block, 4);
    if (!resized)
        abort();
    if ((uintptr_t)resized == before)
        resized[«7¦3»] = 0; //~ out-of-bounds
    free(resized);
    return 0;
}
