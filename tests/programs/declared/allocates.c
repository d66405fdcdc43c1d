/* What a function `allocates` must be freed. */
//@ args: --settings auxiliary/db.toml

#include "db.h"

int main(void)
{
    db *it = db_open(); //~ memory-leak
    if (!it)
        return 0;
    «¦db_close(it);»
}
