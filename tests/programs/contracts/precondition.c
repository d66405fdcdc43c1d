/* A precondition is checked at each call. */

#include <shapecheck.h>

static int half(int n)
{
    SHAPECHECK_REQUIRES(n >= 2); //~ broken-invariant
    return n / 2;
}

int main(void)
{
    return half(8) + half(«1¦2»);
}
