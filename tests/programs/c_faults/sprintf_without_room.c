/* `sprintf` writes all of its text, and `snprintf` only what fits. */

#include <stdio.h>

int main(void)
{
    char a[4];
    «sprintf(a¦snprintf(a, 4», "%d", 1234); //~ out-of-bounds
}
