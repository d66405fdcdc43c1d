/* An allocation may fail. */

#include <stdlib.h>

int main(void)
{
    int *p = malloc(4);
    «¦if (p)»
        *p = 1; //~ null-deref
    free(p);
}
