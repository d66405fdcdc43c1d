/* `memcpy` shifts a buffer onto itself. */

#include <string.h>

int main(int argc, char **argv)
{
    char line[32] = "  leading spaces";
    «memcpy¦memmove»(line, line + 2, strlen(line + 2) + 1); //~ out-of-bounds
    return line[0] != 'l';
}
