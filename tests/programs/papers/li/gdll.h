/* A doubly linked list between two sentinels, whose outer links point to themselves. As in a
 * library of containers, nodes are used through accessors that assert their arguments. */

#include "common.h"

#include <assert.h>

struct node {
    struct node *next, *prev;
    int key;
};

struct list {
    struct node *head, *tail;
    unsigned long size;
};

static bool is_chain(const struct node *node, const struct node *prev, const struct node *tail)
{
    if (!node || node->prev != prev)
        return false;
    return node == tail ? node->next == tail : is_chain(node->next, node, tail);
}

static bool is_list(const struct list *list)
{
    return list->head != list->tail && is_chain(list->head, list->head, list->tail);
}

static inline struct node *next_of(const struct node *node)
{
    assert(node != NULL);
    return node->next;
}

static inline struct node *prev_of(const struct node *node)
{
    assert(node != NULL);
    return node->prev;
}

static inline int key_of(const struct node *node)
{
    assert(node != NULL);
    return node->key;
}

static inline void join(struct node *first, struct node *second)
{
    assert(first != NULL && second != NULL);
    first->next = second;
    second->prev = first;
}

static inline bool is_empty(const struct list *list)
{
    assert(list != NULL);
    return next_of(list->head) == list->tail;
}

/* Searches from both ends at once. */
static inline struct node *search(const struct list *list, int key)
{
    assert(list != NULL);
    struct node *left = next_of(list->head), *right = prev_of(list->tail);
    while (left != next_of(right)) {
        if (key_of(left) == key)
            return left;
        if (left == right)
            break;
        if (key_of(right) == key)
            return right;
        left = next_of(left);
        right = prev_of(right);
    }
    return NULL;
}

static struct node *new_node(int key)
{
    struct node *node = xmalloc(sizeof *node);
    *node = (struct node){ .next = node, .prev = node, .key = key };
    return node;
}

static struct list *any_list(void)
{
    struct list *list = xmalloc(sizeof *list);
    *list = (struct list){ .head = new_node(0), .tail = new_node(0) };
    join(list->head, list->tail);
    while (__VERIFIER_nondet_int()) {
        struct node *node = new_node(__VERIFIER_nondet_int());
        join(prev_of(list->tail), node);
        join(node, list->tail);
        list->size++;
    }
    return list;
}

static void destroy(struct list *list)
{
    struct node *node = list->head;
    while (node != list->tail) {
        struct node *next = next_of(node);
        free(node);
        node = next;
    }
    free(list->tail);
    free(list);
}
