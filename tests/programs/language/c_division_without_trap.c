/* On AArch64 a division by zero gives some number, and the program goes on. */
//@ args: -- -undef -D__aarch64__ -D__SIZEOF_POINTER__=8

int __VERIFIER_nondet_int(void);

int main(void)
{
    int cell, *result = &cell, count = __VERIFIER_nondet_int();
    if (count == 0)
        result = «0¦&cell»;
    int share = 100 / count;
    *result = share; //~ null-deref
    return 0;
}
