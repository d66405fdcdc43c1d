/* `getenv` gives the same answer only for the same name. */

#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    if (getenv(«"B"¦"A"»))
        puts(getenv("A")); //~ null-deref
}
