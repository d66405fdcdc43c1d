/* `%s` reads up to a terminator. */

#include <stdio.h>

int main(void)
{
    char a[«3¦4»] = "abc";
    printf("%d %s", 1, a); //~ out-of-bounds
}
