/* The caller frees the path that `realpath` allocates. */

#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    char *path = realpath(".", 0); //~ memory-leak
    if (path)
        puts(path);
    «¦free(path);»
}
