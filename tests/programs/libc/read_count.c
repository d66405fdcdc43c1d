/* `read` may fill all of its buffer. */

#include <unistd.h>

int main(void)
{
    char b[16];
    ssize_t n = read(0, b, «16¦15»);
    if (n < 0)
        return 0;
    b[n] = 0; //~ out-of-bounds
}
