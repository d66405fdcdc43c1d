/* `isdigit` may give any nonzero value, so it is no index. */
//@ known-miss: UNSOUND: the model of `isdigit` gives 0 or 1

#include <ctype.h>

int main(void)
{
    int counts[2] = { 0, 0 };
    volatile char c = '7';
    counts[isdigit(c)]++; //~ out-of-bounds
    return counts[0];
}
