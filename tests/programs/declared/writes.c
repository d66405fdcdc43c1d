/* What a function `writes` must fit, and is then initialised. */
//@ args: --settings auxiliary/db.toml

#include "db.h"

int main(void)
{
    char bytes[4];
    db_read(bytes, «5¦4»); //~ out-of-bounds
    if (bytes[3])
        return 1;
}
