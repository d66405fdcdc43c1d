/* The array may be found before the call in its index moves it. A struct is read in any order too. */

#include <stdlib.h>

struct pair { int key, value; };

static struct table { struct pair *pairs; } table;

static int add(struct table *to)
{
    free(to->pairs);
    to->pairs = calloc(2, sizeof *to->pairs);
    if (!to->pairs)
        exit(1);
    return 1;
}

static int key_of(struct pair pair, int unused) { return pair.key; }

int main(void)
{
    add(&table);
    «¦int index = add(&table);»
    struct pair last = table.pairs[«add(&table)¦index»]; //~ use-after-free
    struct pair *view = &last;
    int key = key_of(*view, add(&table));
    free(table.pairs);
    return key;
}
