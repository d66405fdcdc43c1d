/* A function that only contracts call is not listed. The twin reads through null. */

#include <shapecheck.h>
#include <stdlib.h>

int is_set(int *p)
{
    return *p;
}

int is_used(int *p)
{
    return *p; //~ null-deref
}

int get(int *p)
{
    SHAPECHECK_REQUIRES(is_set(p) && is_used(p));
    return is_used(«NULL¦p»);
}
