/* A name overruns its member array into the length that follows. */

#include <stdio.h>
#include <string.h>

struct user {
    char name[8];
    char role[16];
};

int main(void)
{
    struct user u;
    memset(&u, 0, sizeof u);
    for (int i = 0; i < «12¦8»; i++)
        u.name[i] = 'a'; //~ out-of-bounds
    return u.role[0];
}
