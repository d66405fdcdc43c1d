/* Numbers the nodes. The twin looks one node ahead, past the end. */
//@ again: --set-domain bdd

#include "graph.h"

static void number_nodes(struct node *graph)
{
    SHAPECHECK_INVARIANT(is_graph(graph));
    unsigned id = 0;
    for (struct node *node = graph; node; node = node->next)
        node«->next¦»->id = id++; //~ null-deref
}

int main(void)
{
    struct node *graph = any_graph();
    number_nodes(graph);
    free_graph(graph);
    return 0;
}
