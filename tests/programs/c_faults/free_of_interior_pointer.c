/* Only the start of a block may be freed. */

#include <stdlib.h>

int main(void)
{
    char *p = malloc(2);
    if (p)
        free(p« + 1¦»); //~ invalid-free
}
