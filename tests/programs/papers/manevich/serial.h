/* The queues of requests in a model of a serial port driver. */

#include "list.h"

enum event {
    READ = 1,
    READ_DONE,
    WRITE,
    WRITE_DONE,
    SET_MASK,
    MASK_DONE,
    PURGE,
    PURGE_DONE,
    CANCEL,
    POWER_DOWN,
    POWER_UP,
};

static void submit(struct node **queue, struct node *request)
{
    while (*queue)
        queue = &(*queue)->next;
    request->next = NULL;
    *queue = request;
}

/* Unlinks the first request, if there is one. */
static struct node *take_first(struct node **queue)
{
    struct node *request = *queue;
    if (request)
        *queue = request->next;
    return request;
}

static bool cancel(struct node **queue, int value)
{
    while (*queue && (*queue)->value != value)
        queue = &(*queue)->next;
    if (!*queue)
        return false;
    free(take_first(queue));
    return true;
}

static void cancel_all(struct node **queue)
{
    while (*queue)
        free(take_first(queue));
}
