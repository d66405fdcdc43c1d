/* A stream must be closed on every path. */

#include <stdio.h>

int main(void)
{
    FILE *f = fopen("a", "r"); //~ memory-leak
    if (!f)
        return 0;
    if (fgetc(f) == 'x') {
        «¦fclose(f);»
        return 1;
    }
    fclose(f);
}
