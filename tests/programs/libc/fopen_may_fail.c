/* `fopen` may return null. */

#include <stdio.h>

int main(void)
{
    FILE *f = fopen("a", "r");
    «¦if (!f)
        return 0;»
    fgetc(f); //~ null-deref
    fclose(f);
}
