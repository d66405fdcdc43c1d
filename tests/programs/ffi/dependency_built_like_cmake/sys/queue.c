#include <stdlib.h>

void rust_notify(void);

int *queue_new(void)
{
    rust_notify();
    return calloc(LENGTH, sizeof(int));
}
