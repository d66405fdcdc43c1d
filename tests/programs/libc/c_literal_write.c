/* A string literal is changed in place. */

#include <string.h>

int main(void)
{
    char «*path¦path[]» = "a/b";
    *strchr(path, '/') = 0; //~ out-of-bounds
    return 0;
}
