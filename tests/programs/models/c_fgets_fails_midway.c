/* After an error, the buffer may hold part of a line and no terminator. */
//@ known-miss: elsewhere: no run has an error in the middle of a line

#include <stdio.h>
#include <string.h>

int main(void)
{
    char line[8];
    line[0] = 0;
    if (fgets(line, sizeof line, stdin))
        return 0;
    «¦line[0] = 0;»
    return strlen(line); //~ uninit-read
}
