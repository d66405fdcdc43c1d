/* What a function `keeps-in` a block must live while another `uses-kept`. */
//@ args: --settings auxiliary/db.toml

#include "db.h"

int main(void)
{
    db *it = db_open();
    if (!it)
        return 0;
    char *text = calloc(1, 1);
    db_bind(it, text);
    «¦db_step(it);»
    free(text);
    «db_step(it);¦» //~ use-after-free
    db_close(it);
}
