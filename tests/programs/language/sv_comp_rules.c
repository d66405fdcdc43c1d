/* Under SV-COMP's rules an allocation succeeds, an uninitialised number is an input, and
 * `reach_error` and a failed assertion end the run. */
//@ args: --sv-comp
//@ every-marker

#include <assert.h>
#include <stdlib.h>

void reach_error(void)
{
}

struct s {
    int n[20];
    int *p;
};

int main(void)
{
    int n;
    struct s *s = malloc(sizeof *s); //~ memory-leak
    s->p = 0;
    if (n) {
        reach_error();
        return *s->p;
    }
    assert(s->n[19]);
    «¦free(s);»
}
