/* `frexp` writes through its pointer. */

#include <math.h>
#include <stdlib.h>

int main(void)
{
    int e[1];
    double x = frexp(sqrt(rand()), e + «1¦0»); //~ out-of-bounds
    return *e > 0 ? 1 : 0;
}
