/* A block goes back to its own `allocator`. */
//@ args: --settings auxiliary/db.toml

#include "db.h"

int main(void)
{
    db *it = db_open();
    if (!it)
        return 0;
    «free¦db_close»(it); //~ mismatched-free
}
