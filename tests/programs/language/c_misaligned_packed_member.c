/* A member of a packed struct may be used by its name, but not through a pointer to its type. */

#include <stdlib.h>

struct __attribute__((packed)) header {
    char kind;
    int length, parts[2];
};

«static int first(const int *numbers) { return numbers[0]; }¦» //~ misaligned

int main(void)
{
    struct header *header = calloc(1, sizeof *header);
    if (!header)
        return 1;
    header->length = 1;
    header->parts[1] = *header->parts;
    int part = «first(header->parts)¦header->parts[0]»;
    free(header);
    return part;
}
