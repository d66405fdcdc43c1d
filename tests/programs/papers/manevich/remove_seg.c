/* Removes any run of nodes from a ring. The twin does not close the gap. */

#include "list.h"

static void remove_segment(struct node *ring)
{
    SHAPECHECK_INVARIANT(is_ring(ring)); //~ broken-invariant
    struct node *before = ring;
    while (before->next != ring && __VERIFIER_nondet_int())
        before = before->next;
    struct node *first = before->next, *after = first;
    while (after != ring && __VERIFIER_nondet_int())
        after = after->next;«¦
    before->next = after;»
    free_up_to(first, after);
}

int main(void)
{
    struct node *ring = any_ring();
    remove_segment(ring);
    free_ring(ring);
    return 0;
}
