/* Applies the reversal of a list to a ring, where it passes the first node twice. The twin stops
 * when it comes back to that node, and so leaves the ring open. */

#include "list.h"

static struct node *reverse(struct node *ring)
{
    SHAPECHECK_REQUIRES(is_ring(ring));
    SHAPECHECK_ENSURES_RESULT(struct node *result, is_ring(result)); //~ broken-invariant
    struct node *reversed = NULL, *node = ring;
    do {
        struct node *next = node->next;
        node->next = reversed;
        reversed = node;
        node = next;
    } while (node != «ring¦NULL»);
    return reversed;
}

int main(void)
{
    free_ring(reverse(any_ring()));
    return 0;
}
