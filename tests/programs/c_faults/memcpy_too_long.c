/* `memcpy` must fit its target. */

#include <string.h>

int main(void)
{
    char a[4], b[8] = { 0 };
    memcpy(a, b, sizeof «b¦a»); //~ out-of-bounds
}
