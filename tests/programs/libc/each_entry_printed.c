/* The name of each entry of a directory has a terminator. */
//@ known-miss: unproved: the name's terminator is lost at the head of the loop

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
    closedir(d);
}
