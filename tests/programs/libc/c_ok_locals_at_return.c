/* Sound: `main` returns on several paths while its own variable still points to a block, which
 * it has freed. The twin does not free it when the read fails. */

#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    char *line = malloc(16); //~ memory-leak
    if (!line)
        return 1;
    if (!fgets(line, 16, stdin)) {
        «¦free(line);»
        return 1;
    }
    fputs(line, stdout);
    free(line);
    return 0;
}
