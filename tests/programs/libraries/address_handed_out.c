/* A function whose address is handed out is checked for any caller. */
//@ every-marker

#include <stdlib.h>

struct table {
    int *(*make)(void);
};

static int *make(void)
{
    int *cell = malloc(sizeof *cell);
    «¦if (cell)»
        *cell = 0; //~ null-deref
    return cell;
}

static int *(*allocate)(void) = make;

void set_allocator(int *(*own)(void))
{
    allocate = own;
}

void fill_in(struct table *table)
{
    table->make = allocate;
}
