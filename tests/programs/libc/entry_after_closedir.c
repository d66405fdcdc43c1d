/* `closedir` ends the entries of its directory. */

#include <dirent.h>
#include <stdio.h>

int main(void)
{
    DIR *d = opendir(".");
    if (!d)
        return 0;
    struct dirent *last;
    while ((last = readdir(d)) && last->d_name[0] == '.') {
    }
    «closedir(d);¦»
    if (last)
        puts(last->d_name); //~ use-after-free
    «¦closedir(d);»
}
