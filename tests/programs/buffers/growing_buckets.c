/* A table of buckets grows. The twin masks a key with the size. */

#include "prelude.h"

struct entry {
    struct entry *next;
    unsigned key;
};

struct table {
    struct entry **buckets;
    size_t size;
};

static void grow(struct table *t)
{
    size_t size = t->size * 2;
    struct entry **buckets = or_abort(calloc(size, sizeof *buckets));
    for (size_t i = 0; i < t->size; i++)
        for (struct entry *e = t->buckets[i], *next; e; e = next) {
            next = e->next;
            size_t home = e->key % size;
            e->next = buckets[home];
            buckets[home] = e;
        }
    free(t->buckets);
    *t = (struct table){ buckets, size };
}

int main(void)
{
    struct table t = { or_abort(calloc(2, sizeof *t.buckets)), 2 };
    while (any()) {
        unsigned key = any();
        if (t.size < 4096 && any())
            grow(&t);
        struct entry **slot = &t.buckets[key & (t.size«¦ - 1»)];
        while (*slot && (*slot)->key != key) //~ out-of-bounds
            slot = &(*slot)->next;
        struct entry *e = *slot;
        if (e) {
            *slot = e->next;
            free(e);
            continue;
        }
        *slot = or_abort(malloc(sizeof *e));
        **slot = (struct entry){ 0, key };
    }
    for (size_t i = 0; i < t.size; i++)
        for (struct entry *e; (e = t.buckets[i]); free(e))
            t.buckets[i] = e->next;
    free(t.buckets);
}
