/* `%lld` reads more bytes than an `int` has. */

#include <stdio.h>

int main(void)
{
    int count = -1;
    printf("%lld\n", «count¦(long long)count»); //~ invalid-value
    return 0;
}
