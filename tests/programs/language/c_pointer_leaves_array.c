/* The test comes too late: an optimiser may take it that a pointer never leaves its array. */
//@ known-miss: possible: a run of C goes on past a pointer that leaves its block

#include <stdlib.h>

int main(void)
{
    int items[4] = { 0 };
    int *next = items + «5¦4»; //~ out-of-bounds
    return next < items + 4 ? *next : 0;
}
