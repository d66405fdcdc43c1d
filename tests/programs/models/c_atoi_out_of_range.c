/* glibc stops at the largest `long`, whose low half is -1. Wrapping would give 0. */

#include <stdlib.h>

int main(void)
{
    int slots[4], index = atoi("18446744073709551616");
    if («¦index >= 0 && »index < 4)
        slots[index] = 1; //~ out-of-bounds
    return 0;
}
