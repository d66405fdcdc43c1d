/* Only the sign of a comparison is specified. */
//@ known-miss: missed: a run has glibc's difference, which is 1 here

#include <string.h>

int main(void)
{
    int outcomes[2] = { 0 };
    return outcomes[strcmp("b", "a")«¦ > 0»]; //~ out-of-bounds
}
