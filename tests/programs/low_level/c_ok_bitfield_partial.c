/* Sound: one bit-field of a fresh struct is set and then tested. The twin tests the other one. */

#include <stdlib.h>

struct flags {
    unsigned ready : 1, busy : 1;
};

int main(void)
{
    struct flags *f = malloc(sizeof *f);
    if (!f)
        return 1;
    f->ready = 1;
    int ready = f->«busy¦ready» ? 0 : 1; //~ uninit-read
    free(f);
    return ready;
}
