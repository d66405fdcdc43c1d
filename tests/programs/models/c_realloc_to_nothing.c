/* Null from `realloc` is no failure if the size is zero: the block is gone. */

#include <stdlib.h>

int main(void)
{
    char *block = malloc(8);
    if (!block)
        return 1;
    char *smaller = realloc(block, 0);
    free(«smaller ? smaller : block¦smaller»); //~ double-free
    return 0;
}
