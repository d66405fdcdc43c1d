/* A block is freed only once, but null may be freed again. */

#include <stdlib.h>

int main(void)
{
    char *p = malloc(2);
    free(p);
    «¦p = 0;»
    free(p); //~ double-free
}
