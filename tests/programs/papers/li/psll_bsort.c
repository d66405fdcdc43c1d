/* Bubble sort that swaps the nodes of a list. The twin steps on after a swap, which has already
 * moved the node forward. */

#include "sll.h"

static struct node *sort(struct node *list)
{
    SHAPECHECK_REQUIRES(is_list(list));
    SHAPECHECK_ENSURES_RESULT(struct node *result, is_list(result));
    bool has_swapped = list != NULL;
    while (has_swapped) {
        has_swapped = false;
        struct node *prev = NULL, *node = list;
        while (node->next) { //~ null-deref
            struct node *next = node->next;
            if (node->key <= next->key) {
                prev = node;
                node = next;
                continue;
            }
            node->next = next->next;
            next->next = node;
            if (prev)
                prev->next = next;
            else
                list = next;
            prev = next;«
            node = node->next;¦»
            has_swapped = true;
        }
    }
    return list;
}

int main(void)
{
    destroy(sort(any_list()));
    return 0;
}
