/* A check in one operand does not guard the other. */

#include <stdlib.h>

static int require(void *block)
{
    if (!block)
        exit(1);
    return 1;
}

int main(void)
{
    int *cell = calloc(1, sizeof *cell);
    int result = require(cell) «&¦&&» *cell; //~ null-deref
    free(cell);
    return result;
}
