/* The program's own definition of a library function replaces its model. */

#include <string.h>

«size_t strlen(const char *s)
{
    return 9;
}¦»

int main(void)
{
    char a[2];
    a[strlen("a")] = 0; //~ out-of-bounds
}
