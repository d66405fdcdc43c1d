/* A format has more conversions than arguments. */

#include <stdio.h>

int main(void)
{
    printf(«"%s %s %s %s %s %s\n"¦"%s\n"», "one"); //~ out-of-bounds|null-deref|uninit-read
    return 0;
}
