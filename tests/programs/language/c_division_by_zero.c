/* On x86 a division by zero stops the program, so the slot is always below the count. */

int __VERIFIER_nondet_int(void);

int main(void)
{
    int slots[8];
    unsigned count = __VERIFIER_nondet_int();
    if (count > «9¦8»)
        return 1;
    slots[(unsigned)__VERIFIER_nondet_int() % count] = 1; //~ out-of-bounds
    return 0;
}
