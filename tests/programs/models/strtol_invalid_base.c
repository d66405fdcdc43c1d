/* With a base that does not exist, `strtol` need not say where the number ends. */

#include <stdlib.h>

int main(void)
{
    char *end;
    strtol("12", &end, «64¦16»);
    return *end; //~ uninit-read
}
