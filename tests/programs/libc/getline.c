/* The caller frees the line that `getline` allocates. */

#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    char *line = 0;
    size_t size = 0;
    ssize_t length;
    while ((length = getline(&line, &size, stdin)) > 0) //~ memory-leak
        line[length - 1] = 0;
    «¦free(line);»
}
