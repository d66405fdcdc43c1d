/* Finds the last node of a ring. The twin stops one node late. */

#include "list.h"

static struct node *get_last(struct node *ring)
{
    SHAPECHECK_INVARIANT(is_ring(ring));
    SHAPECHECK_ENSURES_RESULT(struct node *last, last->next == ring); //~ broken-invariant
    struct node *last = ring->next;
    while («last¦last->next» != ring)
        last = last->next;
    return last;
}

int main(void)
{
    struct node *ring = any_ring();
    get_last(ring)->value = 0;
    free_ring(ring);
    return 0;
}
