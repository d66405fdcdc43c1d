/* An integer is read from an odd place in a buffer. `memcpy` needs no alignment. */

#include <stdlib.h>
#include <string.h>

int main(void)
{
    char *bytes = calloc(8, 1);
    if (!bytes)
        return 1;
    int value;
    «value = *(int *)(bytes + 1)¦memcpy(&value, (int *)(bytes + 1), sizeof value)»; //~ misaligned
    free(bytes);
    return value;
}
