/* `qsort` may copy every element, whatever the comparison reads. */

#include <stdlib.h>

static int all_equal(const void *left, const void *right) { return 0; }

int main(void)
{
    int items[4] = { 0 };
    qsort(items, sizeof items«¦ / sizeof *items», sizeof *items, all_equal); //~ out-of-bounds
    return 0;
}
