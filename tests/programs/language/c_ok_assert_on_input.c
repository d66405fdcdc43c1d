/* Sound as to memory: a program asserts that its allocation succeeded. */
//@ known-miss: FALSE-ERROR: a failed `assert` counts as a fault, whatever it tests

#include <assert.h>
#include <stdlib.h>

int main(void)
{
    int *p = malloc(sizeof *p);
    assert(p != NULL);
    *p = 0;
    free(p);
    return 0;
}
