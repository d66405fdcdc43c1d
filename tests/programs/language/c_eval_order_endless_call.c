/* The read may come first, so a call that never returns does not protect it. */

int __VERIFIER_nondet_int(void);

static int wait_for(int *cell)
{
    while (!cell) {
    }
    return 0;
}

int main(void)
{
    int cell = 0, *found = __VERIFIER_nondet_int() ? &cell : 0;
    «¦wait_for(found);»
    return wait_for(found) | *found; //~ null-deref
}
