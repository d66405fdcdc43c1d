/* Only the terminator of the copy falls on the original. */

#include <string.h>

int main(void)
{
    char text[8] = "a";
    strcpy(text + «1¦2», text); //~ out-of-bounds
    return 0;
}
