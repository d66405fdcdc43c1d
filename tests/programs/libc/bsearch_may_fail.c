/* `bsearch` may return null. */

#include <stdlib.h>

static int order(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

int main(void)
{
    int a[3] = { 0 }, key = 1, *at = bsearch(&key, a, 3, sizeof *a, order);
    return «1¦at» ? *at + 1 : 0; //~ null-deref
}
