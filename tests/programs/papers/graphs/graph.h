/* A directed graph as adjacency lists: a list of nodes, each with a list of edges to any of them. */

#include "common.h"

struct edge {
    struct edge *next;
    struct node *to;
};

struct node {
    struct node *next;
    struct edge *edges;
    unsigned id;
};

static bool has_node(const struct node *nodes, const struct node *node)
{
    return nodes && (nodes == node || has_node(nodes->next, node));
}

static bool is_edges(const struct edge *edge, const struct node *graph)
{
    return !edge || (has_node(graph, edge->to) && is_edges(edge->next, graph));
}

static bool is_nodes(const struct node *node, const struct node *graph)
{
    return !node || (is_edges(node->edges, graph) && is_nodes(node->next, graph));
}

static bool is_graph(const struct node *graph)
{
    return is_nodes(graph, graph);
}

static struct node *any_node(struct node *node)
{
    while (node->next && __VERIFIER_nondet_int())
        node = node->next;
    return node;
}

/* It has at least one node. */
static struct node *any_graph(void)
{
    struct node *graph = NULL;
    do {
        struct node *node = xmalloc(sizeof *node);
        *node = (struct node){ graph, NULL, __VERIFIER_nondet_int() };
        graph = node;
    } while (__VERIFIER_nondet_int());
    for (struct node *from = graph; from; from = from->next) {
        while (__VERIFIER_nondet_int()) {
            struct node *to = any_node(graph);
            struct edge *edge = xmalloc(sizeof *edge);
            *edge = (struct edge){ from->edges, to };
            from->edges = edge;
        }
    }
    return graph;
}

/* Returns the other nodes, whose edges it leaves as they are. */
static struct node *free_first(struct node *graph)
{
    struct node *rest = graph->next;
    for (struct edge *edge = graph->edges, *next; edge; edge = next) {
        next = edge->next;
        free(edge);
    }
    free(graph);
    return rest;
}

static void free_graph(struct node *graph)
{
    while (graph)
        graph = free_first(graph);
}
