/* The items that `qsort` leaves may differ. */

#include <stdlib.h>

static int order(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

int main(void)
{
    int a[3] = { rand(), rand(), rand() };
    qsort(a, 3, sizeof *a, order);
    return a[a[0] < a[2] ? «3¦2» : 0] != 0; //~ out-of-bounds
}
