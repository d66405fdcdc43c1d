/* What a function `uses` must be alive. */
//@ args: --settings auxiliary/db.toml

#include "db.h"

int main(void)
{
    db *it = db_open();
    if (!it)
        return 0;
    db_close(it);
    «db_name(it);¦» //~ use-after-free
}
