/* `fread` writes nothing if it fails. */

#include <stdio.h>

int main(void)
{
    int n;
    if (fread(&n, sizeof n, 1, stdin) != 1) {
        «¦return 0;»
    }
    if (n) //~ uninit-read
        return 1;
}
