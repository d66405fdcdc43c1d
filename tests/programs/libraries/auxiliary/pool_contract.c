/* The side file of `hook_named_by_side_file.c`. */

#include <shapecheck.h>
#include <stdlib.h>

static void *allocate(void *data, unsigned size)
{
    return malloc(size);
}

SHAPECHECK_CONTRACT(pool_new)(struct hooks *hooks)
{
    SHAPECHECK_REQUIRES(hooks->allocate == allocate);
}
