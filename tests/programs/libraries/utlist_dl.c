/* The DL_ macros of uthash's <utlist.h>, in any order and any number of times. */
//@ vendored-headers

#include <stdlib.h>
#include <utlist.h>

int __VERIFIER_nondet_int(void);

typedef struct item { struct item *prev, *next; int key; } item;

static int compare(const item *left, const item *right) { return left->key < right->key ? -1 : 1; }

static item *item_new(void)
{
    item *new = malloc(sizeof *new);
    if (!new)
        abort();
    new->key = __VERIFIER_nondet_int();
    return new;
}

int main(void)
{
    item *list = NULL, *at, *new, *next;
    while (__VERIFIER_nondet_int()) {
        int key = __VERIFIER_nondet_int(), count;
        switch (__VERIFIER_nondet_int()) {
        case 0:
            new = item_new();
            DL_PREPEND(list, new);
            break;
        case 1:
            new = item_new();
            DL_APPEND(list, new);
            break;
        case 2:
            new = item_new();
            DL_INSERT_INORDER(list, new, compare);
            break;
        case 3:
            DL_COUNT(list, at, count);
            break;
        case 4:
            DL_SEARCH_SCALAR(list, at, key, key);
            if (at) {
                new = item_new();
                DL_PREPEND_ELEM(list, at, new);
            }
            break;
        case 5:
            DL_SEARCH_SCALAR(list, at, key, key);
            if (at) {
                new = item_new();
                DL_REPLACE_ELEM(list, at, new);
                free(at);
            }
            break;
        default:
            DL_SEARCH_SCALAR(list, at, key, key);
            if (at) {
                «free(at); DL_DELETE(list, at);¦DL_DELETE(list, at); free(at);» //~ use-after-free
            }
        }
    }
    DL_FOREACH_SAFE(list, at, next) {
        DL_DELETE(list, at);
        free(at);
    }
    return 0;
}
