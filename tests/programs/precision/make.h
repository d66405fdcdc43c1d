/* A program here that has no marker of its own leaks a block in its faulty form. */

#include "prelude.h"

static void *make(size_t size)
{
    return or_abort(calloc(1, size)); //~ memory-leak
}
