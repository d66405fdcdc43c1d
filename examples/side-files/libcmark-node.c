/* Contracts for src/node.c of libcmark-sys 0.1.0.
 *
 * The link functions are not given the parents whose lists of children they change. So each is called
 * here by a function that is, and that states what is kept: both lists stay well linked. The
 * children's own children are left open, since nothing reads or writes them. `parent` is a root.
 */
#include <shapecheck.h>

typedef const cmark_node *Node;

static bool is_children(Node node, Node prev, Node parent, Node last)
{
    if (!node)
        return last == prev;
    return node->prev == prev && node->parent == parent && is_children(node->next, node, parent, last);
}

static bool is_family(Node parent)
{
    return is_children(parent->first_child, NULL, parent, parent->last_child);
}

static bool is_from(Node at, Node node) { return at && (at == node || is_from(at->next, node)); }
static bool is_child(Node parent, Node node) { return is_from(parent->first_child, node); }
static bool is_alone(Node node) { return !node->parent && !node->prev && !node->next; }

#define MOVES(node)                                                              \
    SHAPECHECK_INVARIANT(!parent->parent && is_family(parent) && is_family(old)); \
    SHAPECHECK_REQUIRES(is_child(parent, node) || is_child(old, node) || is_alone(node))

void check_unlink(cmark_node *parent, cmark_node *node)
{
    SHAPECHECK_INVARIANT(is_family(parent));
    SHAPECHECK_REQUIRES(is_child(parent, node));
    SHAPECHECK_ENSURES(is_alone(node));
    cmark_node_unlink(node);
}

void check_prepend_child(cmark_node *parent, cmark_node *old, cmark_node *child)
{
    MOVES(child);
    cmark_node_prepend_child(parent, child);
}

void check_append_child(cmark_node *parent, cmark_node *old, cmark_node *child)
{
    MOVES(child);
    cmark_node_append_child(parent, child);
}

void check_insert_before(cmark_node *parent, cmark_node *old, cmark_node *node, cmark_node *sibling)
{
    MOVES(sibling);
    SHAPECHECK_REQUIRES(is_child(parent, node) && node != sibling);
    cmark_node_insert_before(node, sibling);
}

void check_insert_after(cmark_node *parent, cmark_node *old, cmark_node *node, cmark_node *sibling)
{
    MOVES(sibling);
    SHAPECHECK_REQUIRES(is_child(parent, node));
#ifndef ALLOW_SAME
    SHAPECHECK_REQUIRES(node != sibling);
#endif
    cmark_node_insert_after(node, sibling);
}
