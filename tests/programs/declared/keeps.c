/* What a function `keeps` is no leak. */
//@ args: --settings auxiliary/db.toml

#include "db.h"

int main(void)
{
    db *it = db_open();
    if (!it)
        return 0;
    void *block = malloc(1); //~ memory-leak
    «¦db_adopt(it, block);»
    db_close(it);
}
