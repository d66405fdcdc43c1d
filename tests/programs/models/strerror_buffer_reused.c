/* The text for an unknown error number lasts only until the next call of `strerror`. */

#include <stdio.h>
#include <string.h>

int main(void)
{
    const char *first = strerror(«5000¦2»);
    const char *second = strerror(6000);
    printf("%s, then %s\n", first, second); //~ use-after-free
    return 0;
}
