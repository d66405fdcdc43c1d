/* Each node must have a buddy in its list, and one in a huge list does not. */
//@ known-miss: missed: no run builds so long a list

#include <shapecheck.h>
#include <stdlib.h>

struct node {
    struct node *next, *buddy;
};

static int contains(const struct node *list, const struct node *node)
{
    for (; list; list = list->next)
        if (list == node)
            return 1;
    return 0;
}

static int has_buddies(const struct node *list)
{
    for (const struct node *node = list; node; node = node->next)
        if (!contains(list, node->buddy))
            return 0;
    return 1;
}

int main(void)
{
    struct node *list = NULL, *outsider = calloc(1, sizeof *outsider);
    if (!outsider)
        abort();
    for (unsigned long count = 0; rand(); count++) {
        struct node *node = malloc(sizeof *node), *buddy = node;
        if (!node)
            abort();
        node->next = list;
        while (buddy->next && rand())
            buddy = buddy->next;
        node->buddy = count > 100000000 ? outsider : buddy;
        list = node;
    }
    SHAPECHECK_CHECK(has_buddies(list)); //~ broken-invariant
    while (list) {
        struct node *next = list->next;
        free(list);
        list = next;
    }
    free(outsider);
}
