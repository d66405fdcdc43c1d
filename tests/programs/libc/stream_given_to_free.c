/* A stream is closed, not freed. */

#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    FILE *f = fopen("a", "r");
    if (!f)
        return 0;
    «free¦fclose»(f); //~ mismatched-free
    fclose(stdout);
}
