/* A queue made of two stacks. That it is not empty is a fact about both at once. The twin takes one
 * value too many. */

#include "list.h"

struct queue {
    struct node *in, *out;
};

static void enqueue(struct queue *queue)
{
    SHAPECHECK_INVARIANT(is_list(queue->in) && is_list(queue->out));
    queue->in = new_node(queue->in);
}

static int dequeue(struct queue *queue)
{
    SHAPECHECK_REQUIRES(queue->in || queue->out); //~ broken-invariant
    SHAPECHECK_INVARIANT(is_list(queue->in) && is_list(queue->out));
    if (!queue->out) {
        while (queue->in) {
            struct node *node = queue->in;
            queue->in = node->next;
            node->next = queue->out;
            queue->out = node;
        }
    }
    struct node *first = queue->out;
    int value = first->value;
    queue->out = first->next;
    free(first);
    return value;
}

int main(void)
{
    struct queue queue = { NULL, NULL };
    while (__VERIFIER_nondet_int())
        enqueue(&queue);
    enqueue(&queue);
    if (__VERIFIER_nondet_int()) {«¦
        enqueue(&queue);»
        dequeue(&queue);
    }
    /* Either stack may be empty, but not both. */
    dequeue(&queue); //~ broken-invariant
    free_list(queue.in);
    free_list(queue.out);
    return 0;
}
