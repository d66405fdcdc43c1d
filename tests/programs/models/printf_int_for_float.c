/* An integer is passed for `%f`, so `%s` takes that integer as its string. */
//@ known-miss: UNSOUND: the model of `printf` does not check the type of a `%f`

#include <stdio.h>

int main(void)
{
    long size = 4096;
    printf("%.1f %s\n", size, "bytes"); //~ out-of-bounds|uninit-read|invalid-value|null-deref
    return 0;
}
