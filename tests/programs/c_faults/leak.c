/* A block must be freed before `main` returns. */

#include <stdlib.h>

int main(void)
{
    char *p = calloc(2, 2); //~ memory-leak
    «¦free(p);»
}
