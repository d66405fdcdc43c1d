/* `realloc` ends the old block. */

#include <stdlib.h>

int main(void)
{
    char *p = malloc(2), *q;
    if (!p || !(q = realloc(p, 9)))
        abort();
    «p¦q»[0] = 1; //~ use-after-free
    free(q);
}
