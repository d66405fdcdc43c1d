/* Deletes an edge between two nodes, if there is one. The twin frees it too early. */
//@ again: --set-domain bdd

#include "graph.h"

static void delete_edge(struct node *graph, struct node *from, const struct node *to)
{
    SHAPECHECK_REQUIRES(is_graph(graph) && has_node(graph, from));
    SHAPECHECK_ENSURES(is_graph(graph));
    for (struct edge **link = &from->edges; *link; link = &(*link)->next) {
        struct edge *edge = *link;
        if (edge->to == to) {
            «free(edge);¦»
            *link = edge->next; //~ use-after-free
            «¦free(edge);»
            return;
        }
    }
}

int main(void)
{
    struct node *graph = any_graph();
    struct node *from = any_node(graph);
    delete_edge(graph, from, any_node(graph));
    free_graph(graph);
    return 0;
}
