/* Finds a key in a list with sentinels, by a search from both ends at once. The twin takes the
 * tail for the sign of a missing key. */

#include "gdll.h"

static struct node *find(const struct list *list, int key)
{
    SHAPECHECK_INVARIANT(is_list(list));
    return search(list, key);
}

int main(void)
{
    struct list *list = any_list();
    struct node *found = find(list, __VERIFIER_nondet_int());
    int key = found != «list->tail¦NULL» ? found->key : 0; //~ null-deref
    destroy(list);
    return key < 0;
}
