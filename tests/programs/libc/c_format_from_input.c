/* An argument of the program is used as a format. */
//@ known-miss: unproved: the analysis runs out of steps on the text of an argument

#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc > 1)
        printf(«¦"%s", »argv[1]); //~ out-of-bounds|null-deref|uninit-read
    return 0;
}
