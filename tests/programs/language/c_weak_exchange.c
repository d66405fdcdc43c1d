/* On AArch64 a weak compare-and-exchange may fail though it finds what it expects. */
//@ args: -- -undef -D__aarch64__ -D__SIZEOF_POINTER__=8

int main(void)
{
    int cell, *shared = 0, *expected = 0;
    __atomic_compare_exchange_n(&shared, &expected, &cell, «1¦0», 5, 5);
    *shared = 1; //~ null-deref
    return 0;
}
