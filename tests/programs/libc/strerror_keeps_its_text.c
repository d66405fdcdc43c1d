/* The library keeps the text that `strerror` returns. */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void)
{
    char *text = strerror(errno);
    puts(text);
    «free(text);¦» //~ invalid-free
}
