/* To assert that an allocation succeeded is no fault. The faulty twin asserts something false. */

#include <assert.h>
#include <stdlib.h>

int main(void)
{
    int *p = malloc(sizeof *p);
    assert(p != NULL);
    *p = 0;
    assert(*p == «1¦0»); //~ assertion-failure
    free(p);
    return 0;
}
