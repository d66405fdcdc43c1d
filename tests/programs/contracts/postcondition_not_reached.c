/* A postcondition binds only the runs that reach it. */

#include <shapecheck.h>
#include <stdlib.h>

static int get(int *p)
{
    if (!p)
        return 0;
    SHAPECHECK_ENSURES_RESULT(int result, result == *p); //~ broken-invariant
    return «0¦*p»;
}

int main(void)
{
    int n = 1;
    return get(NULL) + get(&n);
}
