/* Sound: a bit of a fresh bitmap is set with `|=` and then tested. */
//@ known-miss: unproved: the bits of a byte are not tracked apart

#include <stdlib.h>

int main(void)
{
    unsigned char *map = malloc(4);
    if (!map)
        return 1;
    map[0] |= 4;
    int set = 0;
    if (map[0] & 4)
        set = 1;
    free(map);
    return !set;
}
