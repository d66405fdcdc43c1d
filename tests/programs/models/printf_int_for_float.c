/* An integer is passed for `%f`, so `%s` takes that integer as its string. */

#include <stdio.h>

int main(void)
{
    «long¦double» size = 4096;
    printf("%.1f %s\n", size, "bytes"); //~ out-of-bounds|uninit-read|invalid-value|null-deref
    return 0;
}
