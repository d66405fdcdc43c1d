/* Deals the nodes of a list out to five lists. The twin links a node into the wrong one. */

#include "list.h"

int main(void)
{
    struct node *list = any_list(NULL);
    struct node *a = NULL, *b = NULL, *c = NULL, *d = NULL, *e = NULL;
    while (list) {
        struct node *node = list;
        list = node->next;
        if (__VERIFIER_nondet_int()) {
            node->next = a;
            a = node;
        } else if (__VERIFIER_nondet_int()) {
            node->next = b;
            b = node;
        } else if (__VERIFIER_nondet_int()) {
            node->next = c;
            c = node;
        } else if (__VERIFIER_nondet_int()) {
            node->next = d;
            d = node;
        } else {
            node->next = «list¦e»;
            e = node;
        }
    }
    SHAPECHECK_CHECK(is_list(a) && is_list(b) && is_list(c) && is_list(d) && is_list(e));
    free_list(a);
    free_list(b);
    free_list(c);
    free_list(d);
    while (e) {
        struct node *next = e->next; //~ use-after-free
        free(e);
        e = next;
    }
    return 0;
}
