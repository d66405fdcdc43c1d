/* Singly linked lists, and the checkers that stand for the paper's assertions. */

#include "common.h"

struct node {
    struct node *next;
    int value;
};

/* The list ends at null. */
static inline bool is_list(const struct node *node)
{
    return !node || is_list(node->next);
}

/* The list leads to `end`. */
static inline bool reaches(const struct node *node, const struct node *end)
{
    return node == end || (node && reaches(node->next, end));
}

/* The list is not empty, and its last node is `tail`. */
static inline bool is_queue(const struct node *head, const struct node *tail)
{
    return tail && reaches(head, tail) && !tail->next;
}

static inline bool is_ring(const struct node *node)
{
    return node && reaches(node->next, node);
}

static inline struct node *new_node(struct node *next)
{
    struct node *node = xmalloc(sizeof *node);
    *node = (struct node){ .next = next, .value = __VERIFIER_nondet_int() };
    return node;
}

/* Puts any number of nodes before `rest`. */
static inline struct node *any_list(struct node *rest)
{
    while (__VERIFIER_nondet_int())
        rest = new_node(rest);
    return rest;
}

static inline struct node *any_ring(void)
{
    struct node *ring = new_node(NULL);
    ring->next = any_list(ring);
    return ring;
}

static inline void free_up_to(struct node *node, const struct node *end)
{
    while (node != end) {
        struct node *next = node->next;
        free(node);
        node = next;
    }
}

static inline void free_list(struct node *list)
{
    free_up_to(list, NULL);
}

static inline void free_ring(struct node *ring)
{
    free_up_to(ring->next, ring);
    free(ring);
}
