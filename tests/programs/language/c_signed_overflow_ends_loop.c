/* Only an overflow ends the loop. To assume that there is none would leave the rest unchecked. */
//@ known-miss: possible: no run is long enough to overflow

#include <stdlib.h>

int main(void)
{
    int *cell = malloc(sizeof *cell);
    if (!cell)
        return 1;
    for (int i = 1; i; ++i)
        *cell = i;
    «free(cell);¦»
    *cell = 0; //~ use-after-free
    «¦free(cell);»
    return 0;
}
