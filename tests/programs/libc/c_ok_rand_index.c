/* Sound: `rand` is never negative, and `getchar` gives a byte or EOF. The twin counts EOF too. */

#include <stdio.h>
#include <stdlib.h>

static int counts[256];

int main(void)
{
    int c = getchar();
    «¦if (c != EOF)»
        counts[c]++; //~ out-of-bounds
    return counts[rand() % 256] > 1;
}
