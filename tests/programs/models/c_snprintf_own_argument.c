/* A buffer cannot be appended to by formatting it into itself. */

#include <stdio.h>

int main(void)
{
    char path[16] = "tmp", copy[16] = "tmp";
    snprintf(path, sizeof path, "%s/file", «path¦copy»); //~ out-of-bounds
    return copy[0];
}
