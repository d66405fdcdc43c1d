/* A block is stored through the `out` argument only on success. */
//@ args: --settings auxiliary/db.toml

#include "db.h"

int main(void)
{
    db *it;
    if (db_open_at(&it)«, 0¦»)
        return 0;
    db_name(it); //~ null-deref
    db_close(it);
}
