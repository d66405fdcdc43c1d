/* Deletes a key from a list with sentinels. The twin mends only the forward link. */

#include "gdll.h"

static void delete(struct list *list, int key)
{
    SHAPECHECK_INVARIANT(is_list(list)); //~ broken-invariant
    struct node *node = search(list, key);
    if (!node)
        return;
    «prev_of(node)->next = next_of(node)¦join(prev_of(node), next_of(node))»;
    list->size--;
    free(node);
}

int main(void)
{
    struct list *list = any_list();
    while (__VERIFIER_nondet_int())
        delete(list, __VERIFIER_nondet_int());
    destroy(list);
    return 0;
}
