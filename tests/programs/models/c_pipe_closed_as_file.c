/* A stream from `popen` is closed by `pclose`. */

#include <stdio.h>

int main(void)
{
    FILE *output = popen("true", "r");
    if (output)
        «fclose¦pclose»(output); //~ mismatched-free
    return 0;
}
