/* `isalpha` is called with an unchecked number, which indexes its table. */

#include <ctype.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc < 2)
        return 0;
    return isalpha(«atoi(argv[1])¦(unsigned char)argv[1][0]») != 0; //~ out-of-bounds
}
