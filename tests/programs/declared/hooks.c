/* A hook is declared by the field or the variable that holds it. */
//@ args: --settings auxiliary/db.toml

#include "db.h"

int main(void)
{
    struct hooks *hooks = &context.hooks;
    int *a = hooks->get(2, 4);
    if (!a)
        return 0;
    int *b = (*context.hooks.resize)(a, 12);
    if (!b) {
        release(a);
        return 0;
    }
    if («a¦b»[1]) //~ use-after-free
        b[3] = 0;
    release(b);
}
