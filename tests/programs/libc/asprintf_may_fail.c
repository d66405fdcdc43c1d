/* `asprintf` sets its pointer only if it succeeds. */

#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    char *text;
    if (asprintf(&text, "%d", rand()) < 0) {
        «¦return 0;»
    }
    free(text); //~ uninit-read
}
