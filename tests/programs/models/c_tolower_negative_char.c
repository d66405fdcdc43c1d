/* glibc gives the byte for a negative `char`, and not the number that it was given. */

#include <ctype.h>

int main(void)
{
    char seen[«128¦256»], letter = '\xe9';
    int lower = tolower(«letter¦(unsigned char)letter»);
    if (lower >= 0)
        seen[lower] = 1; //~ out-of-bounds
    return 0;
}
