/* A pool keeps its links in an untagged union. The twin overwrites a link through another view. */

#include "prelude.h"

union slot {
    union slot *next_free;

    struct {
        int x, y;
    } point;

    unsigned char bytes[8];
};

int main(void)
{
    union slot *pool = NULL;
    while (any()) {
        union slot *slot = pool;
        if (slot && any())
            pool = slot->next_free;
        else
            slot = NEW(union slot);
        slot->point.x = slot->point.y = 0;
        if (slot->bytes[5])
            return *(int *)NULL;
        slot->next_free = pool;
        «slot->point.x = slot->point.y = 1;¦»
        pool = slot;
    }
    while (pool) {
        union slot *next = pool->next_free; //~ out-of-bounds|null-deref
        free(pool);
        pool = next;
    }
}
