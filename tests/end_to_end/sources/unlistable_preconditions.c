/* None of these preconditions has states that can be listed, so none may give a proof. */

#include <shapecheck.h>

struct node {
    struct node *next, *to;
};

static int is_list(struct node *n)
{
    return !n || is_list(n->next);
}

static int has(struct node *n, struct node *x)
{
    return n && (n == x || has(n->next, x));
}

static int is_graph(struct node *n, struct node *all)
{
    return !n || (has(all, n->to) && is_graph(n->next, all));
}

int never(int *p)
{
    SHAPECHECK_REQUIRES(p && !p);
    return *p;
}

int crossed(int n)
{
    SHAPECHECK_REQUIRES(n > 1 && n < 0);
    return *(int *)0;
}

int too_late(struct node *list, struct node *x)
{
    SHAPECHECK_REQUIRES(x && is_list(x) && is_list(list) && has(list, x));
    return *(int *)0;
}

int graph(struct node *all)
{
    SHAPECHECK_REQUIRES(is_graph(all, all));
    return *(int *)0;
}

int only_checked(int n)
{
    SHAPECHECK_CHECK(n > 0);
    return n;
}
