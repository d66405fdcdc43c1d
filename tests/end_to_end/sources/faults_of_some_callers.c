/* Each function here faults only for some callers, or only if its precondition is guessed wrongly.
 * None may be reported, and none may be proved. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

struct node { struct node *next, *other; int key; };
struct counted { int references, value; };
struct owner { char *buffer; int is_open, is_dirty; };

int positive(int number) { assert(number > 0); return number; }

int lookup(int index) { static const int table[4] = {1, 2, 3, 4}; return table[index - 1000]; }

int by_kind(int kind, int *left, int *right)
{
    int *side = NULL;
    switch (kind) {
    case 7: side = left; break;
    case 9: side = right; break;
    }
    return *side;
}

int key_before(struct node *list, struct node *member)
{
    struct node *found = NULL;
    for (; list; list = list->next)
        if (list->next == member)
            found = list;
    return found->key + member->key;
}

void check_mirror(struct node *node) { assert(node->next->other == node); }

static void release(struct counted *counted)
{
    if (--counted->references == 0)
        free(counted);
}

int release_one_of_two(struct counted *counted) { release(counted); return counted->value; }

void close_owner(struct owner *owner)
{
    if (owner->is_open)
        free(owner->buffer);
    if (owner->is_dirty)
        free(owner->buffer);
}

void insert_after(struct node *list, struct node *member)
{
    struct node *node = malloc(sizeof *node);
    for (; node && list; list = list->next)
        if (list == member) {
            node->next = member->next;
            member->next = node;
            return;
        }
}

int short_name(const char *name) { char copy[8]; strcpy(copy, name); return copy[0]; }

int *new_or_die(void (*die)(void))
{
    int *cell = malloc(sizeof *cell);
    if (!cell)
        die();
    *cell = 0;
    return cell;
}

int ask(void (*answer)(int *)) { int value; answer(&value); return value ? 1 : 2; }

static int stack[4], depth;

void push(int value) { stack[depth++] = value; }

int same(struct node *node, void *data) { return data == node ? *(int *)NULL : node->key; }

int echo(const char *text, int count)
{
    return count > 1 && text[count - 1] != text[count - 2] ? *(int *)NULL : 0;
}

static int is_closed;

void shut(void) { assert(!is_closed); is_closed = 1; }
