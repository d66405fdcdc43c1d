/* Each kind of undefined arithmetic that a proof cannot rule out is listed. */

int __VERIFIER_nondet_int(void);

int main(void)
{
    int slots[4], a = __VERIFIER_nondet_int(), b = __VERIFIER_nondet_int();
    slots[a * b & 3] = 1;
    slots[a >> b & 3] = 1;
    slots[a / b & «7¦3»] = 1; //~ out-of-bounds
    return 0;
}
