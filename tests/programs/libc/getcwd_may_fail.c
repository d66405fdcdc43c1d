/* `getcwd` may return null. */

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(void)
{
    char *path = getcwd(0, 0);
    «¦if (path)»
        puts(path); //~ null-deref
    free(path);
}
