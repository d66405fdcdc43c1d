/* A result that is not allocated may be `nullable` too. */
//@ args: --settings auxiliary/db.toml

#include "db.h"

int main(void)
{
    db *it = db_open();
    if (!it)
        return 0;
    char *name = db_name(it), first = «1¦name» ? *name : 0; //~ null-deref
    db_close(it);
}
