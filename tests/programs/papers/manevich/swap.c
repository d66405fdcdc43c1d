/* Swaps the first two nodes of a list. The twin forgets that there may be only one. */

#include "list.h"

static struct node *swap(struct node *list)
{
    SHAPECHECK_REQUIRES(is_list(list));
    SHAPECHECK_ENSURES_RESULT(struct node *result, is_list(result));
    if (!list«¦ || !list->next»)
        return list;
    struct node *second = list->next;
    list->next = second->next; //~ null-deref
    second->next = list;
    return second;
}

int main(void)
{
    free_list(swap(any_list(NULL)));
    return 0;
}
