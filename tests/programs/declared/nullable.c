/* A `nullable` result may be null. */
//@ args: --settings auxiliary/db.toml

#include "db.h"

int main(void)
{
    db *it = db_open();
    «¦if (!it)
        return 0;»
    db_name(it); //~ null-deref
    db_close(it);
}
