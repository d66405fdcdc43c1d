/* Adds events to independent queues, each with a head and a tail variable of its own. The twin does
 * not advance the tail.
 *
 * `-DQUEUES=2`, `5`, `10` or `50` sets their number. */
//@ again: -- -DQUEUES=5
//@ again: -- -DQUEUES=50

#include "list.h"

#ifndef QUEUES
#define QUEUES 2
#endif

#define EACH_OF_2(F, id) F(id##0) F(id##1)
#define EACH_OF_5(F, id) EACH_OF_2(F, id) F(id##2) F(id##3) F(id##4)
#define EACH_OF_10(F, id) EACH_OF_5(F, id##0) EACH_OF_5(F, id##1)
#define EACH_OF_50(F, id) \
    EACH_OF_10(F, id##0) EACH_OF_10(F, id##1) EACH_OF_10(F, id##2) EACH_OF_10(F, id##3) \
    EACH_OF_10(F, id##4)
#define PASTE(a, b) a##b
#define EACH_OF(count, F) PASTE(EACH_OF_, count)(F, _)
#define EACH_QUEUE(F) EACH_OF(QUEUES, F)

#define DECLARE(id) struct node *head##id = new_node(NULL), *tail##id = head##id;
#define CHECK(id) SHAPECHECK_CHECK(is_queue(head##id, tail##id));
#define FREE(id) free_list(head##id);
#define OFFER(id)                  \
    if (__VERIFIER_nondet_int()) { \
        tail##id->next = event;    \
        «¦tail##id = event;»          \
        continue;                  \
    }

int main(void)
{
    EACH_QUEUE(DECLARE)
    for (;;) {
        EACH_QUEUE(CHECK) //~ broken-invariant
        if (!__VERIFIER_nondet_int())
            break;
        struct node *event = new_node(NULL);
        EACH_QUEUE(OFFER)
        free(event);
    }
    EACH_QUEUE(FREE)
    return 0;
}
