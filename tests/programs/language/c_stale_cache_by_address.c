/* A cache is keyed by an address, which `malloc` reuses for a smaller string. */
//@ known-miss: possible: no run reuses an address

#include <stdlib.h>
#include <string.h>

static const char *last;
static size_t last_length;

static size_t length(const char *s)
{
    if (s != last) {
        last = s;
        last_length = strlen(s);
    }
    return last_length;
}

int main(void)
{
    char *a = strdup("a long string, 22 long");
    if (!a)
        return 1;
    length(a);
    free(a);
    char *b = strdup("x");
    if (!b)
        return 1;
    char small[2];
    memcpy(small, b, length(b) + 1); //~ out-of-bounds
    free(b);
    return small[1];
}
