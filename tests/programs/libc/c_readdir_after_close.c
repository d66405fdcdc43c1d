/* A directory entry is used after `closedir`. */

#include <dirent.h>
#include <stdio.h>

int main(void)
{
    DIR *d = opendir(".");
    if (!d)
        return 1;
    struct dirent *e = readdir(d);
    «closedir(d);¦»
    if (e)
        puts(e->d_name); //~ use-after-free
    «¦closedir(d);»
    return 0;
}
