/* A function `frees` its argument also when it is called through a pointer. */
//@ args: --settings auxiliary/db.toml

#include "db.h"

int main(void)
{
    db *it = db_open();
    if (!it)
        return 0;
    void (*end)(db *) = db_close;
    end(it);
    «end(it);¦» //~ double-free
}
