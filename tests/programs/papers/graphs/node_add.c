/* Adds a node after the first. In the twin, the two then share their edges. */
//@ again: --set-domain bdd

#include "graph.h"

static void add_node(struct node *graph, unsigned id)
{
    SHAPECHECK_REQUIRES(graph && is_graph(graph));
    SHAPECHECK_ENSURES(is_graph(graph)); //~ broken-invariant
    struct node *node = xmalloc(sizeof *node);
    *node = *graph;
    node->id = id;
    «¦node->edges = NULL;»
    graph->next = node;
}

int main(void)
{
    struct node *graph = any_graph();
    add_node(graph, 0);
    free_graph(graph);
    return 0;
}
