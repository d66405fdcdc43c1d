/* The name of each entry of a directory has a terminator. The twin prints one after the last. */

#include <dirent.h>
#include <stdio.h>

int main(void)
{
    DIR *d = opendir(".");
    if (!d)
        return 0;
    struct dirent *entry;
    while ((entry = readdir(d)))
        puts(entry->d_name);
    «puts(entry->d_name);¦» //~ null-deref
    closedir(d);
}
