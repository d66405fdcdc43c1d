/* A stream's buffer is freed before the stream is closed. */

#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    FILE *f = fopen("/dev/null", "w");
    if (!f)
        return 1;
    char *buffer = malloc(4096);
    if (buffer)
        setvbuf(f, buffer, _IOFBF, 4096);
    fputs("hello", f);
    «free(buffer);¦»
    fclose(f); //~ use-after-free
    «¦free(buffer);»
    return 0;
}
