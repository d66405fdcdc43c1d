/* A function's invariant must hold at its exit. */

#include <shapecheck.h>

static void set(int *p)
{
    SHAPECHECK_INVARIANT(*p); //~ broken-invariant
    *p = «0¦2»;
}

int main(void)
{
    int n = 1;
    set(&n);
}
