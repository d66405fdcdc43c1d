/* A call that succeeds may still change `errno`, so the path is freed and then printed. */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    errno = 0;
    char *path = realpath("/usr", NULL);
    if («errno¦!path»)
        free(path);
    if (!path)
        return 1;
    puts(path); //~ use-after-free
    free(path);
    return 0;
}
