/* Finds the greatest key of a list with sentinels. The twin reads it after the list is freed. */

#include "gdll.h"

static struct node *find_max(const struct list *list)
{
    SHAPECHECK_INVARIANT(is_list(list));
    if (is_empty(list))
        return NULL;
    struct node *max = next_of(list->head);
    for (struct node *node = next_of(max); node != list->tail; node = next_of(node))
        if (key_of(node) > key_of(max))
            max = node;
    return max;
}

int main(void)
{
    struct list *list = any_list();
    struct node *max = find_max(list);«
    destroy(list);¦»
    int key = max ? max->key : 0; //~ use-after-free«¦
    destroy(list);»
    return key < 0;
}
