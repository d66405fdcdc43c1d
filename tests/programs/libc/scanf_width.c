/* The width of a `%s` leaves out the terminator. */

#include <stdio.h>

int main(void)
{
    int n;
    char word[8];
    if (scanf(«"%d %8s"¦"%d %7s"», &n, word) == 2 && n) //~ out-of-bounds
        puts(word);
}
