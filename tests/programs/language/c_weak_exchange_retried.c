/* A proof lets a weak compare-and-exchange fail on any processor. */
//@ known-miss: possible: it never fails on x86, so no run does

#include <stdatomic.h>

int main(void)
{
    int cell, *expected = 0;
    _Atomic(int *) shared = 0;
    «if¦while» (!atomic_compare_exchange_weak(&shared, &expected, &cell)) {
    }
    *atomic_load(&shared) = 1; //~ null-deref
    atomic_compare_exchange_strong(&shared, &expected, 0);
    return 0;
}
