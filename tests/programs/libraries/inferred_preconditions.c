/* A library with no contracts. Each export is proved from an inferred precondition. */
//@ every-marker

#include <assert.h>
#include <stdlib.h>
#include <string.h>

struct node { struct node *next; int key; };
struct list { struct node *head; size_t length; };
struct named { struct named *next; char *name; };
struct twin { struct twin *next, *prev; int key; };
struct tree { struct tree *left, *right; int key; };
struct vector { int *items; size_t length, capacity; };
struct link { struct link *next; };
struct job { int cost; struct link link; };
struct point { int x, y; };

struct list *list_new(void)
{
    struct list *list = malloc(sizeof *list);
    «¦if (!list) return NULL;»
    list->head = NULL; //~ null-deref
    list->length = 0;
    return list;
}

static struct node *node_new(int key)
{
    struct node *node = malloc(sizeof *node);
    «¦if (node)»
    node->key = key; //~ null-deref
    return node;
}

int list_push(struct list *list, int key)
{
    assert(list != NULL);
    struct node *node = node_new(key);
    if (!node)
        return -1;
    node->next = list->head;
    list->head = node;
    list->length++;
    return 0;
}

void list_free(struct list *list)
{
    if (!list)
        return;
    for (struct node *node = list->head, *next; node; node = next) {
        «free(node); next = node->next;¦next = node->next; free(node);» //~ use-after-free
    }
    free(list);
}

int list_remove(struct list *list, int key)
{
    for (struct node **link = &list->head; *link; link = &(*link)->next)
        if ((*link)->key == key) {
            struct node *node = *link;
            *link = node->next;
            free(node);
            return «node->key¦key»; //~ use-after-free
        }
    return 0;
}

struct node *reverse(struct node *node)
{
    struct node *done = NULL;
    while (node) {
        struct node *next = node->next;
        node->next = done;
        done = node;
        node = next;
    }
    return done;
}

struct node *find(struct node *node, int (*matches)(int key, void *data), void *data)
{
    while (node && !matches(node->key, data))
        node = node->next;
    return node;
}

struct named *named_new(void)
{
    struct named *named = malloc(sizeof *named); //~ memory-leak
    if (!named)
        return NULL;
    named->name = malloc(16);
    if (!named->name) {
        «¦free(named);»
        return NULL;
    }
    return named;
}

void named_free(struct named *named)
{
    free(named->name);
    free(named);
    «free(named);¦» //~ double-free
}

void twin_remove(struct twin **head, int key)
{
    struct twin *twin = *head;
    while (twin && twin->key != key)
        twin = twin->next;
    if (!twin)
        return;
    if (twin->prev)
        twin->prev->next = twin->next;
    else
        *head = twin->next;
    if (twin->next)
        twin->next->prev = twin->prev;
    free(twin);
}

void tree_free(struct tree *tree)
{
    if (!tree)
        return;
    tree_free(tree->left);
    «free(tree); tree_free(tree->right);¦tree_free(tree->right); free(tree);» //~ use-after-free
}

int tree_has(const struct tree *tree, int key)
{
    while (tree && tree->key != key)
        tree = key < tree->key ? tree->left : tree->right;
    return tree != NULL;
}

int total_cost(struct link *ring)
{
    int total = 0;
    for (struct link *link = ring->next; link != ring; link = link->next)
        total += ((struct job *)((char *)link - __builtin_offsetof(struct job, link)))->cost;
    return total;
}

int sum(const int *values, int count)
{
    int total = 0;
    for (int index = 0; index < count; index++)
        total += values[index];
    return total;
}

int vector_push(struct vector *vector, int item)
{
    if (vector->length == vector->capacity)
        return -1;
    vector->items[vector->length++] = item;
    return 0;
}

char *copy_string(const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = malloc(size);
    «¦if (copy)»
    memcpy(copy, text, size); //~ null-deref
    return copy;
}

struct point flip(struct point point) { return (struct point){point.y, point.x}; }

static struct node *spare;

void keep_spare(struct node *node)
{
    node->next = spare;
    spare = node;
}

void drop_spares(void)
{
    while (spare) {
        struct node *next = spare->next;
        free(spare);
        spare = next;
    }
}
