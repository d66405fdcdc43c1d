/* Adds an edge between any two nodes. In the twin it leads to a copy, which is not in the graph. */
//@ again: --set-domain bdd

#include "graph.h"

static void add_edge(struct node *graph, struct node *from, struct node *to)
{
    SHAPECHECK_REQUIRES(is_graph(graph) && has_node(graph, from) && has_node(graph, to));
    SHAPECHECK_ENSURES(is_graph(graph)); //~ broken-invariant
    «struct node *copy = xmalloc(sizeof *copy); *copy = (struct node){ .id = to->id }; to = copy;¦»
    struct edge *edge = xmalloc(sizeof *edge);
    *edge = (struct edge){ from->edges, to };
    from->edges = edge;
}

int main(void)
{
    struct node *graph = any_graph();
    struct node *from = any_node(graph);
    add_edge(graph, from, any_node(graph));
    free_graph(graph);
    return 0;
}
