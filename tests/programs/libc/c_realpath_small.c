/* `realpath` gets a buffer far smaller than PATH_MAX. */

#include <stdlib.h>

int main(void)
{
    char out[«8¦4096»];
    return realpath(".", out) == NULL; //~ out-of-bounds
}
