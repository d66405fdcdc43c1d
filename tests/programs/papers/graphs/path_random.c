/* Walks along any edges. The twin frees the dead end that it comes to. */
//@ again: --set-domain bdd

#include "graph.h"

static void wander(struct node *graph)
{
    SHAPECHECK_REQUIRES(graph && is_graph(graph));
    SHAPECHECK_ENSURES(is_graph(graph)); //~ broken-invariant
    struct node *at = graph;
    while (at->edges && __VERIFIER_nondet_int()) {
        struct edge *edge = at->edges;
        while (edge->next && __VERIFIER_nondet_int())
            edge = edge->next;
        at = edge->to;
        at->id++;
    }
    «if (!at->edges && !at->next && at != graph) free(at);¦»
}

int main(void)
{
    struct node *graph = any_graph();
    wander(graph);
    free_graph(graph);
    return 0;
}
