/* A variable of the environment has any length. */

#include <stdlib.h>
#include <string.h>

int main(void)
{
    char *home = getenv("HOME"), copy[32];
    if (home«¦ && strlen(home) < 32»)
        strcpy(copy, home); //~ out-of-bounds
}
