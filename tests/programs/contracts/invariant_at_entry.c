/* A function's invariant must hold at its entry. */

#include <shapecheck.h>

static void set(int *p)
{
    SHAPECHECK_INVARIANT(*p); //~ broken-invariant
    *p = 2;
}

int main(void)
{
    int n = «0¦1»;
    set(&n);
}
