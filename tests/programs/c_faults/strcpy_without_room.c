/* `strcpy` also writes the terminator. */

#include <string.h>

int main(void)
{
    char a[«3¦4»];
    strcpy(a, "abc"); //~ out-of-bounds
}
