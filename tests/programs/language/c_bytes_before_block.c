/* A subtraction from bytes must stay in the block, unless it is that of `container_of`. */
//@ known-miss: possible: only proofs check pointer arithmetic in C

#include <stddef.h>

struct link { struct link *next; };
struct node { long key; struct link link; };

int main(void)
{
    struct link head = { &head };
    struct node *none = (struct node *)(void *)((char *)head.next - offsetof(struct node, link));
    char *before = (char *)&head - «1¦0»; //~ out-of-bounds
    return &none->link != &head || before == (char *)&head;
}
