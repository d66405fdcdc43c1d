/* The end that `strtol` gives may be the terminator. */

#include <stdlib.h>

int main(void)
{
    char *end, text[] = "12";
    strtol(text, &end, 10);
    return end[«1¦0»] == 0; //~ out-of-bounds
}
