/* Numbers are sorted searched and walked. The twin's search includes the upper bound. */

#include "prelude.h"

int main(void)
{
    int n = 1 + (any() & 1023), *a = or_abort(malloc(n * sizeof *a));
    for (int i = 0; i < n; i++)
        a[i] = any();
    for (int i = 1; i < n; i++) {
        int x = a[i], j = i - 1;
        for (; j >= 0 && a[j] > x; j--)
            a[j + 1] = a[j];
        a[j + 1] = x;
    }
    int low = 0, high = n, key = any(), seen = 0;
    while (low «<=¦<» high) {
        int middle = low + (high - low) / 2;
        if (a[middle] < key) //~ out-of-bounds
            low = middle + 1;
        else
            high = middle« - 1¦»;
    }
    for (int *p = a; p != a + n; p++)
        if (*p)
            seen = 1;
    free(a);
    return seen;
}
