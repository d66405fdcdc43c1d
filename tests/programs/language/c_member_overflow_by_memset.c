/* A fill goes past its member array. The arguments are evaluated once. */
//@ known-miss: possible: only proofs hold a call of libc to the bounds of a member array

#include <assert.h>
#include <string.h>

struct row {
    int cells[4];
    int sum;
};

int main(void)
{
    struct row rows[2];
    int at = 0, count = «5¦4»;
    memset(rows[at++].cells, 0, count-- * sizeof(int)); //~ out-of-bounds
    assert(at == 1 && count == «4¦3»);
}
