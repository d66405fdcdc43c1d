/* What every C program here needs. */

#include <shapecheck.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

int __VERIFIER_nondet_int(void);

static void *or_abort(void *block)
{
    if (!block)
        abort();
    return block;
}

#define xmalloc(size) or_abort(malloc(size))
