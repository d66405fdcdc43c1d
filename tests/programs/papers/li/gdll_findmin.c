/* Finds the least key of a list with sentinels. The twin forgets that the list may be empty. */

#include "gdll.h"

static struct node *find_min(const struct list *list)
{
    SHAPECHECK_INVARIANT(is_list(list));
    if (is_empty(list))
        return NULL;
    struct node *min = next_of(list->head);
    for (struct node *node = next_of(min); node != list->tail; node = next_of(node))
        if (key_of(node) < key_of(min))
            min = node;
    return min;
}

int main(void)
{
    struct list *list = any_list();
    struct node *min = find_min(list);
    int key = «min->key¦min ? min->key : 0»; //~ null-deref
    destroy(list);
    return key < 0;
}
