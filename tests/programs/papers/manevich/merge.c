/* Merges two lists by their values. The twin goes on until both have run out. */

#include "list.h"

static struct node *merge(struct node *a, struct node *b)
{
    SHAPECHECK_REQUIRES(is_list(a) && is_list(b));
    SHAPECHECK_ENSURES_RESULT(struct node *result, is_list(result));
    struct node *head = NULL, *tail = NULL;
    while (a «||¦&&» b) {
        struct node *least;
        if (a->value <= b->value) { //~ null-deref
            least = a;
            a = a->next;
        } else {
            least = b;
            b = b->next;
        }
        if (tail)
            tail->next = least;
        else
            head = least;
        tail = least;
    }
    if (!tail)
        return a ? a : b;
    tail->next = a ? a : b;
    return head;
}

int main(void)
{
    struct node *a = any_list(NULL), *b = any_list(NULL);
    free_list(merge(a, b));
    return 0;
}
