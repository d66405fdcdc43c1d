/* A check must hold where it stands. */

#include <shapecheck.h>

int main(void)
{
    int n = «2¦1»;
    SHAPECHECK_CHECK(n == 1); //~ broken-invariant
}
