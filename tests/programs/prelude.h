/* What the C programs that build a structure of any size need. */

#include <stdlib.h>

int __VERIFIER_nondet_int(void);

#define any() __VERIFIER_nondet_int()

static void *or_abort(void *block)
{
    if (!block)
        abort();
    return block;
}

#define NEW(type) ((type *)or_abort(malloc(sizeof(type))))
