/* Searches a list. The paper has this program with a null dereference. Here that is the twin, which
 * tests the list in place of the cursor. */

#include "list.h"

static struct node *search(struct node *list, int value)
{
    SHAPECHECK_INVARIANT(is_list(list));
    for (struct node *node = list; «list¦node»; node = node->next)
        if (node->value == value) //~ null-deref
            return node;
    return NULL;
}

int main(void)
{
    struct node *list = any_list(NULL);
    bool is_found = search(list, __VERIFIER_nondet_int()) != NULL;
    free_list(list);
    return is_found;
}
