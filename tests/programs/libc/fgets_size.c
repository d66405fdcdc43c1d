/* `fgets` may fill as many bytes as it is told. */

#include <stdio.h>

int main(void)
{
    FILE *f = fopen("a", "r");
    if (!f)
        return 0;
    char line[16];
    while (fgets(line, «17¦16», f)) //~ out-of-bounds
        puts(line);
    fclose(f);
}
