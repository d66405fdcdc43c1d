/* `write` reads as many bytes as it is told. */

#include <unistd.h>

int main(void)
{
    char b[4] = { 0 };
    write(1, b, «5¦4»); //~ out-of-bounds
}
