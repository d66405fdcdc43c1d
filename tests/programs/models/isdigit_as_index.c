/* `isdigit` may give any nonzero value, so it is no index. */

#include <ctype.h>

int main(void)
{
    int counts[2] = { 0, 0 };
    volatile char c = '7';
    counts[isdigit(c)«¦ != 0»]++; //~ out-of-bounds
    return counts[0];
}
