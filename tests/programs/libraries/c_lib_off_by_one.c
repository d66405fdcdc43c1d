/* A library function with no main writes one element past the count that it is given. */
//@ known-miss: missed: a fault under an inferred precondition is not reported

#include <stddef.h>

void clear(int *items, size_t count)
{
    for (size_t i = 0; i <= count; i++)
        items[i] = 0; //~ out-of-bounds
}
