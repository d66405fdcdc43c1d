/* An assertion must hold for every input that is not assumed away. */

#include <assert.h>

int __VERIFIER_nondet_int(void);
void __VERIFIER_assume(int);

int main(void)
{
    int n = __VERIFIER_nondet_int();
    «¦__VERIFIER_assume(n > 0);»
    assert(n != 0); //~ assertion-failure
}
