/* `realpath` fails for a null path, and does not read it. */

#include <stdlib.h>

int main(void)
{
    char *resolved = realpath(NULL, NULL);
    return «¦resolved &&» *resolved; //~ null-deref
}
