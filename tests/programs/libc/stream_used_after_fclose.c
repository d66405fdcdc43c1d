/* `fclose` ends a stream. */

#include <stdio.h>

int main(void)
{
    FILE *f = fopen("a", "r");
    if (!f)
        return 0;
    fclose(f);
    «fputs("a", f);¦» //~ use-after-free
}
