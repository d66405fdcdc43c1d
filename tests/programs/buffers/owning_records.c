/* Records that own blocks are swapped and freed backwards. The twin copies a record in place of
 * swapping it. */

#include "prelude.h"

struct record {
    int id;
    int *value;
};

int main(void)
{
    int n = 1 + (any() & 1023), i;
    struct record *a = or_abort(malloc(n * sizeof *a));
    for (i = 0; i < n; i++) {
        a[i].value = malloc(sizeof(int));
        if (!a[i].value)
            goto out;
        *a[i].value = any();
        a[i].id = i;
    }
    for (int k = 0; k + 1 < n; k++)
        if (*a[k].value > *a[k + 1].value) {
            struct record held = a[k];
            a[k] = a[k + 1];
            a[k + 1] = «a[k]¦held»;
        }
out:
    while (i--)
        free(a[i].value); //~ double-free
    free(a);
}
