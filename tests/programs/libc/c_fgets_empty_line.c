/* The last character of a line is cleared, but the line may start with a NUL. */

#include <stdio.h>
#include <string.h>

int main(void)
{
    char line[16];
    if (!fgets(line, sizeof line, stdin)«¦ || !line[0]»)
        return 0;
    line[strlen(line) - 1] = 0; //~ out-of-bounds
    return 0;
}
