/* The bytes that `read` gives may differ. */

#include <unistd.h>

int main(void)
{
    char b[2], *none = 0;
    if (read(0, b, 2) == 2 && b[0] != b[1])
        «*none = 1¦»; //~ null-deref
}
