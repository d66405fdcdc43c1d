/* Reverses a list. The twin leaves the first node with its old link, which makes a cycle. */

#include "list.h"

static struct node *reverse(struct node *list)
{
    SHAPECHECK_REQUIRES(is_list(list));
    SHAPECHECK_ENSURES_RESULT(struct node *result, is_list(result)); //~ broken-invariant
    struct node *reversed = NULL;
    while (list) {
        struct node *next = list->next;
        «if (reversed)
            ¦»list->next = reversed;
        reversed = list;
        list = next;
    }
    return reversed;
}

int main(void)
{
    free_list(reverse(any_list(NULL)));
    return 0;
}
