/* A string is copied past its member array, into the field that follows. */
//@ known-miss: possible: only proofs hold a call of libc to the bounds of a member array

#include <string.h>

struct user {
    char name[8];
    int is_admin;
};

int main(void)
{
    struct user u = { "", 0 };
    strcpy(u.name, «"too long"¦"shorter"»); //~ out-of-bounds
    return u.is_admin;
}
