/* A library whose exports are proved from their contracts. */
//@ every-marker

#include <shapecheck.h>
#include <stdbool.h>
#include <stdlib.h>

struct node { struct node *next, *prev; int key; };
struct queue { struct node *head, *tail; };
struct tree { struct tree *left, *right, *parent; int key; };
struct ring { struct node head; int (*before)(int, int); };

static bool is_list(const struct node *node) { return !node || is_list(node->next); }

static bool is_dll(const struct node *node, const struct node *prev)
{
    return !node || (node->prev == prev && is_dll(node->next, node));
}

static bool has_node(const struct node *nodes, const struct node *node)
{
    return nodes && (nodes == node || has_node(nodes->next, node));
}

static bool is_queue(const struct queue *queue)
{
    const struct node *last = NULL;
    for (const struct node *node = queue->head; node; node = node->next)
        last = node;
    return queue->tail == last;
}

static bool is_tree(const struct tree *tree, const struct tree *parent)
{
    return !tree || (tree->parent == parent && is_tree(tree->left, tree) && is_tree(tree->right, tree));
}

static bool has_subtree(const struct tree *tree, const struct tree *part)
{
    return tree && (tree == part || has_subtree(tree->left, part) || has_subtree(tree->right, part));
}

static bool is_ring(const struct node *node, const struct node *prev, const struct node *head)
{
    return node->prev == prev && (node == head || is_ring(node->next, node, head));
}

static bool is_on_ring(const struct node *at, const struct node *head, const struct node *node)
{
    return at != head && (at == node || is_on_ring(at->next, head, node));
}

static size_t length(const struct node *node) { return node ? 1 + length(node->next) : 0; }

int first_key(const struct node *list)
{
    SHAPECHECK_REQUIRES(is_list(list)«¦ && list != NULL»);
    return list->key; //~ null-deref
}

int third_key(const struct node *list)
{
    SHAPECHECK_REQUIRES(length(list) >= «2¦3»);
    return list->next->next->key; //~ null-deref
}

struct node *pop(struct node *list)
{
    SHAPECHECK_REQUIRES(list && is_list(list));
    SHAPECHECK_ENSURES_RESULT(struct node *rest, is_list(rest));
    struct node *rest = list->next;
    free(list);
    return rest;
}

void drop_second(struct node *list) //~ memory-leak
{
    SHAPECHECK_INVARIANT(is_list(list));
    struct node *second = list ? list->next : NULL;
    if (second) {
        list->next = second->next;
        «¦free(second);»
    }
}

struct node *reverse(struct node *list)
{
    SHAPECHECK_REQUIRES(is_dll(list, NULL));
    SHAPECHECK_ENSURES_RESULT(struct node *result, is_dll(result, NULL)); //~ broken-invariant
    struct node *done = NULL;
    while (list) {
        struct node *next = list->next;
        list->next = done;
        list->prev = «NULL¦next»;
        done = list;
        list = next;
    }
    return done;
}

void unlink_node(struct node **list, struct node *node)
{
    SHAPECHECK_INVARIANT(is_dll(*list, NULL));
    SHAPECHECK_REQUIRES(has_node(*list, node));
    *(node->prev ? &node->prev->next : list) = node->next;
    «¦if (node->next)»
    node->next->prev = node->prev; //~ null-deref
}

void move_after(struct node **list, struct node *place, struct node *node)
{
    SHAPECHECK_INVARIANT(is_dll(*list, NULL)); //~ broken-invariant
    SHAPECHECK_REQUIRES(has_node(*list, place) && has_node(*list, node)«¦ && place != node»);
    *(node->prev ? &node->prev->next : list) = node->next;
    if (node->next)
        node->next->prev = node->prev;
    node->next = place->next;
    node->prev = place;
    if (place->next)
        place->next->prev = node;
    place->next = node;
}

void enqueue(struct queue *queue, struct node *node)
{
    SHAPECHECK_INVARIANT(is_queue(queue)); //~ broken-invariant
    node->next = NULL;
    *(queue->tail ? &queue->tail->next : &queue->head) = node;
    «¦queue->tail = node;»
}

struct tree *root_of(struct tree *tree, struct tree *part)
{
    SHAPECHECK_REQUIRES(is_tree(tree, NULL) && has_subtree(tree, part));
    SHAPECHECK_ENSURES_RESULT(struct tree *root, root == tree); //~ broken-invariant
    «if¦while» (part->parent)
        part = part->parent;
    return part;
}

struct node *ring_search(struct ring *ring, int key)
{
    SHAPECHECK_REQUIRES(is_ring(ring->head.next, &ring->head, &ring->head));
    struct node *node = ring->head.next;
    while (node != &ring->head && ring->before(node->key, key))
        node = node->next;
    return node;
}

void ring_delete(struct ring *ring, struct node *node)
{
    SHAPECHECK_INVARIANT(is_ring(ring->head.next, &ring->head, &ring->head)); //~ broken-invariant
    SHAPECHECK_REQUIRES(is_on_ring(ring->head.next, &ring->head, node));
    «¦node->next->prev = node->prev;»
    node->prev->next = node->next;
    free(node);
}

static struct node *registry;

void register_list(struct node *list) { registry = list; }

int registered_key(void)
{
    SHAPECHECK_REQUIRES(is_dll(registry, NULL)«¦ && registry»);
    return registry->key; //~ null-deref
}
