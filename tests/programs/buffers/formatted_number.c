/* A formatted number needs room for its digits. */

#include <stdio.h>

#include "prelude.h"

int main(void)
{
    char *text = or_abort(malloc(«13¦14»));
    sprintf(text, "n=%d", any()); //~ out-of-bounds
    free(text);
}
