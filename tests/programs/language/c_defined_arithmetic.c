/* A proof lists nothing for arithmetic that it sees to be defined. */

int __VERIFIER_nondet_int(void);

int main(void)
{
    int slots[4], a = __VERIFIER_nondet_int(), b = __VERIFIER_nondet_int();
    if (a < 0 || a > 1000 || b < 1 || b > 31)
        return 1;
    slots[a * b & 3] = 1;
    slots[a >> b & 3] = 1;
    slots[a / b & «7¦3»] = 1; //~ out-of-bounds
    return 0;
}
