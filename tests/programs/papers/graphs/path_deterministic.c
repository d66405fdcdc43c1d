/* Follows the first edge of each node for some steps. The twin expects every node to have one. */
//@ again: --set-domain bdd

#include "graph.h"

static struct node *follow(struct node *graph, unsigned steps)
{
    SHAPECHECK_REQUIRES(graph && is_graph(graph));
    SHAPECHECK_ENSURES_RESULT(struct node *end, is_graph(graph) && has_node(graph, end));
    struct node *at = graph;
    for (; steps > 0 && «graph¦at»->edges; steps--)
        at = at->edges->to; //~ null-deref
    return at;
}

int main(void)
{
    struct node *graph = any_graph();
    follow(graph, __VERIFIER_nondet_int() & 0xffff)->id = 0;
    free_graph(graph);
    return 0;
}
