/* A fixed array holds list heads. The twin does not free the first list. */

#include "prelude.h"

struct node {
    struct node *next;
    unsigned key;
};

enum { BUCKETS = 8 };

int main(void)
{
    struct node *buckets[BUCKETS] = { 0 };
    while (any()) {
        struct node *node = NEW(struct node); //~ memory-leak
        node->key = any();
        node->next = buckets[node->key % BUCKETS];
        buckets[node->key % BUCKETS] = node;
    }
    for (int index = «1¦0»; index < BUCKETS; index++)
        while (buckets[index]) {
            struct node *node = buckets[index];
            buckets[index] = node->next;
            free(node);
        }
}
