/* A ring of links embedded in the middle of their owners, as kernels keep them. The twin frees a
 * task that is still on the ring. */

#include "common.h"

struct list_head {
    struct list_head *next, *prev;
};

#define container_of(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

struct task {
    int priority;
    struct list_head link;
    long runtime;
};

static bool is_ring_from(const struct list_head *link, const struct list_head *prev,
                         const struct list_head *head)
{
    if (link == head)
        return head->prev == prev;
    return link->prev == prev && is_ring_from(link->next, link, head);
}

static bool is_ring(const struct list_head *head)
{
    return is_ring_from(head->next, head, head);
}

static void list_add_tail(struct list_head *link, struct list_head *head)
{
    link->next = head;
    link->prev = head->prev;
    head->prev->next = link;
    head->prev = link;
}

static void list_del(struct list_head *link)
{
    link->prev->next = link->next;
    link->next->prev = link->prev;
    link->next = link->prev = NULL;
}

static void spawn(struct list_head *queue, int priority)
{
    SHAPECHECK_INVARIANT(is_ring(queue));
    struct task *task = xmalloc(sizeof *task);
    task->priority = priority;
    task->runtime = 0;
    list_add_tail(&task->link, queue);
}

static void cancel_below(struct list_head *queue, int priority)
{
    SHAPECHECK_INVARIANT(is_ring(queue)); //~ broken-invariant
    for (struct list_head *link = queue->next, *next; link != queue; link = next) {
        struct task *task = container_of(link, struct task, link);
        next = link->next;
        if (task->priority < priority) {
            «¦list_del(link);»
            free(task);
        }
    }
}

int main(void)
{
    struct list_head queue = { &queue, &queue };
    while (__VERIFIER_nondet_int()) {
        if (__VERIFIER_nondet_int())
            spawn(&queue, __VERIFIER_nondet_int());
        else
            cancel_below(&queue, __VERIFIER_nondet_int());
    }
    while (queue.prev != &queue) {
        struct task *task = container_of(queue.prev, struct task, link);
        list_del(&task->link);
        free(task);
    }
    return 0;
}
