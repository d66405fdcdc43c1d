/* An argument of the program is used as a format. */

#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc > 1)
        printf(«argv[1]¦"%d", argc»); //~ out-of-bounds|null-deref|uninit-read
    return 0;
}
