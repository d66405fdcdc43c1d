/* A doubly linked ring. The twin has stale back links. */

#include <shapecheck.h>
#include <stddef.h>

#include "prelude.h"

struct ring {
    struct ring *next, *prev;
};

// CHECKERS

int main(void)
{
    struct ring head = { &head, &head };
    while (any()) {
        struct ring *new = or_abort(malloc(sizeof *new));
        *new = (struct ring){ head.next, &head };
        «¦head.next->prev = new;»
        head.next = new;
    }
    (void)is_ring;
    SHAPECHECK_CHECK(is_ring_up_to(head.next, &head, &head)); //~ broken-invariant
    while (head.prev != &head) {
        struct ring *last = head.prev;
        head.prev = last->prev;
        free(last);
    }
}
