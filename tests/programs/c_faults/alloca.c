/* What `alloca` gives outlives its block, but not its function. */

#include <stdlib.h>

char *f(void)
{
    char *p;
    {
        p = alloca(1);
    }
    *p = 0;
    return «p¦""»;
}

int main(void)
{
    return *f(); //~ use-after-scope
}
