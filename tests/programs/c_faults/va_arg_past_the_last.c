/* `va_arg` may take only the arguments that were passed. */

#include <stdarg.h>

int second(int n, ...)
{
    va_list a;
    va_start(a, n);
    va_arg(a, int);
    return va_arg(a, int); //~ out-of-bounds
}

int main(void)
{
    return second(0, 1«¦, 2»);
}
