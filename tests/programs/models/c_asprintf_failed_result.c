/* After a failure the result is undefined. */
//@ known-miss: missed: glibc leaves it alone, and so does a run

#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    char *text = NULL;
    if (asprintf(&text, "%d", 1) < 0) {
        «¦text = NULL;»
    }
    free(text); //~ uninit-read
    return 0;
}
