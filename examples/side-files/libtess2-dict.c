/* Contracts for Source/dict.c of libtess2-sys 0.1.0: a sorted ring, whose head lies in the `Dict`. */
#include <shapecheck.h>
#include <stdbool.h>
#include <stdlib.h>

/* The nodes from `node` on, up to the head. */
static bool is_ring(const DictNode *node, const DictNode *prev, const DictNode *head)
{
    if (node == head)
        return head->prev == prev;
    return node->prev == prev && is_ring(node->next, node, head);
}

static bool is_dict(const Dict *dict)
{
    return !dict->head.key && is_ring(dict->head.next, &dict->head, &dict->head);
}

static bool is_among(const DictNode *at, const DictNode *head, const DictNode *node)
{
    return at != head && (at == node || is_among(at->next, head, node));
}

static bool is_entry(const Dict *dict, const DictNode *node)
{
    return is_among(dict->head.next, &dict->head, node);
}

/* The pool, whose first field is its list of free items, need not grow. */
static bool has_room(void *pool)
{
    void **item = *(void **)pool;
    return item && *item;
}

SHAPECHECK_CONTRACT(dictSearch)(Dict *dict, DictKey key)
{
    SHAPECHECK_INVARIANT(is_dict(dict));
    SHAPECHECK_ENSURES_RESULT(DictNode *node, node == &dict->head || is_entry(dict, node));
}

SHAPECHECK_CONTRACT(dictInsertBefore)(Dict *dict, DictNode *node, DictKey key)
{
    SHAPECHECK_INVARIANT(is_dict(dict));
    SHAPECHECK_REQUIRES(node == &dict->head || is_entry(dict, node));
    SHAPECHECK_REQUIRES(has_room(dict->nodePool));
}

SHAPECHECK_CONTRACT(dictDelete)(Dict *dict, DictNode *node)
{
    SHAPECHECK_REQUIRES(is_dict(dict) && is_entry(dict, node));
}

static void *allocate(void *data, unsigned size) { return malloc(size); }
static void release(void *data, void *block) { free(block); }

SHAPECHECK_CONTRACT(dictNewDict)(TESSalloc *alloc, void *frame, int (*leq)(void *, DictKey, DictKey))
{
    SHAPECHECK_REQUIRES(alloc->memalloc == allocate && alloc->memfree == release);
    SHAPECHECK_ENSURES_RESULT(Dict *dict, !dict || is_dict(dict));
}
