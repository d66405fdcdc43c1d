/* A bit of a fresh bitmap is set with `|=`. Only that one may be tested. */

#include <stdlib.h>

int main(void)
{
    unsigned char *map = malloc(4);
    if (!map)
        return 1;
    map[0] |= 4;
    int set = 0;
    if (map[0] & «2¦4») //~ uninit-read
        set = 1;
    free(map);
    return !set;
}
