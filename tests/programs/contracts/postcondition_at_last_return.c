/* A postcondition is checked at every return. The twin breaks it at the last one. */

#include <shapecheck.h>
#include <stdlib.h>

static void set(int *p)
{
    SHAPECHECK_ENSURES(*p == 1); //~ broken-invariant
    if (rand()) {
        *p = 1;
        return;
    }
    «¦*p = 1;»
}

int main(void)
{
    int n = 0;
    set(&n);
}
