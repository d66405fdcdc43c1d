/* Reads where each edge of a node leads. The twin first frees a node that edges may lead to. */
//@ again: --set-domain bdd

#include "graph.h"

static unsigned sum_neighbours(const struct node *graph, const struct node *node)
{
    SHAPECHECK_REQUIRES(is_graph(graph) && has_node(graph, node)); //~ broken-invariant
    SHAPECHECK_ENSURES(is_graph(graph));
    unsigned sum = 0;
    for (const struct edge *edge = node->edges; edge; edge = edge->next)
        sum += edge->to->id;
    return sum;
}

int main(void)
{
    struct node *graph = any_graph();
    «if (graph->next) graph = free_first(graph);¦»
    graph->id = sum_neighbours(graph, any_node(graph));
    free_graph(graph);
    return 0;
}
