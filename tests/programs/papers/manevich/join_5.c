/* Joins five lists into one. The twin appends one of them twice, which makes a cycle. */

#include "list.h"

static struct node *append(struct node *front, struct node *back)
{
    if (!front)
        return back;
    struct node *last = front;
    while (last->next)
        last = last->next;
    last->next = back;
    return front;
}

int main(void)
{
    struct node *a = any_list(NULL), *b = any_list(NULL), *c = any_list(NULL);
    struct node *d = any_list(NULL), *e = any_list(NULL);
    SHAPECHECK_CHECK(is_list(a) && is_list(b) && is_list(c) && is_list(d) && is_list(e));
    struct node *all = append(a, b);
    all = append(all, c);
    all = append(all, d);
    all = append(all, «d¦e»);
    SHAPECHECK_CHECK(is_list(all)); //~ broken-invariant
    free_list(all);
    return 0;
}
