/* `memcpy` shifts a buffer onto itself. */
//@ known-miss: UNSOUND: `memcpy` is allowed to overlap

#include <string.h>

int main(int argc, char **argv)
{
    char line[32] = "  leading spaces";
    memcpy(line, line + 2, strlen(line + 2) + 1); //~ out-of-bounds|aliasing
    return line[0] != 'l';
}
