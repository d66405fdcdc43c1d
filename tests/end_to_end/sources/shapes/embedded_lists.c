/* A list of embedded lists. The twin's tasks have another state. */

#include <shapecheck.h>
#include <stddef.h>

#include "prelude.h"

struct link {
    struct link *next;
};

struct task {
    int state;
    struct link link;
};

struct queue {
    struct queue *next;
    struct link *tasks;
};

// CHECKERS

int main(void)
{
    struct queue *queues = NULL;
    while (any()) {
        struct queue *queue = or_abort(malloc(sizeof *queue));
        *queue = (struct queue){ queues, NULL };
        queues = queue;
        while (any()) {
            struct task *task = or_abort(malloc(sizeof *task));
            *task = (struct task){ «6¦7», { queue->tasks } };
            queue->tasks = &task->link;
        }
    }
    SHAPECHECK_CHECK(is_queue(queues)); //~ broken-invariant
    while (queues) {
        struct queue *queue = queues;
        queues = queue->next;
        while (queue->tasks) {
            struct link *link = queue->tasks;
            queue->tasks = link->next;
            free((char *)link - offsetof(struct task, link));
        }
        free(queue);
    }
}
