/* A variable may not be freed. */

#include <stdlib.h>

int main(void)
{
    int x, *p = «&x¦0»;
    free(p); //~ invalid-free
}
