/* An uninitialised number is printed. */

#include <stdio.h>

int main(int argc, char **argv)
{
    int count«¦ = 0»;
    if (argc > 1)
        count = 1;
    printf("%d\n", count); //~ uninit-read
    return 0;
}
