/* A structure that a checker walks only once is no set parameter. */

#include <shapecheck.h>
#include <stdlib.h>

struct node {
    struct node *next;
};

static int reaches(struct node *node, struct node *end)
{
    return node == end || (node && reaches(node->next, end));
}

static int are_apart(struct node *node, struct node *other)
{
    return node ? are_apart(node->next, other) : reaches(other, NULL);
}

int main(void)
{
    struct node last = { NULL }, first = { &last }, other = { «&last¦NULL» };
    SHAPECHECK_CHECK(are_apart(&first, &other)); //~ broken-invariant
}
