/* Applies the reversal of a list to a handle that leads into a ring. That turns the ring, and turns
 * the handle twice. The twin frees the whole as if it ended at null. */

#include "list.h"

static struct node *reverse(struct node *list)
{
    struct node *reversed = NULL;
    while (list) {
        struct node *next = list->next;
        list->next = reversed;
        reversed = list;
        list = next;
    }
    return reversed;
}

int main(void)
{
    struct node *ring = any_ring();
    struct node *handle = any_list(ring);
    SHAPECHECK_CHECK(reaches(handle, ring) && is_ring(ring));
    handle = reverse(handle);
    SHAPECHECK_CHECK(reaches(handle, ring) && is_ring(ring));
    while (handle != «NULL¦ring») {
        struct node *next = handle->next; //~ use-after-free
        free(handle);
        handle = next;
    }
    free_ring(ring);
    return 0;
}
