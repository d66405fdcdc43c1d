/* Finds the node at a position of a list with sentinels, from the nearer end. The twin takes it
 * that positions start at 0. */

#include "gdll.h"

/* Positions start at 1. */
static struct node *node_at(const struct list *list, unsigned long position)
{
    SHAPECHECK_INVARIANT(is_list(list));
    if (position < 1 || position > list->size)
        return NULL;
    struct node *node;
    if (position > list->size / 2) {
        node = prev_of(list->tail);
        for (unsigned long at = list->size; at > position; at--)
            node = prev_of(node);
    } else {
        node = next_of(list->head);
        for (unsigned long at = 1; at < position; at++)
            node = next_of(node);
    }
    return node;
}

int main(void)
{
    struct list *list = any_list();
    unsigned long position = __VERIFIER_nondet_int();
    struct node *node = node_at(list, position);
    int key = «position < list->size¦node» ? node->key : 0; //~ null-deref
    destroy(list);
    return key < 0;
}
