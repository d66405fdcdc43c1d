/* A model of a serial port driver, with five queues in globals. The fifth holds the transfers that
 * come while the power is off. The twin restarts one of those without unlinking it. */

#include "serial.h"

static struct node *reads, *writes, *masks, *purges, *stalled;
static bool is_powered;

static bool are_queues(void)
{
    return is_list(reads) && is_list(writes) && is_list(masks) && is_list(purges) &&
           is_list(stalled);
}

static void start_transfer(struct node *request)
{
    if (!is_powered)
        submit(&stalled, request);
    else if (request->value == READ)
        submit(&reads, request);
    else
        submit(&writes, request);
}

static void dispatch(enum event event)
{
    SHAPECHECK_INVARIANT(are_queues()); //~ broken-invariant
    switch (event) {
    case READ:
    case WRITE: {
        struct node *request = new_node(NULL);
        request->value = event;
        start_transfer(request);
        break;
    }
    case READ_DONE:
        free(take_first(&reads));
        break;
    case WRITE_DONE:
        free(take_first(&writes));
        break;
    case SET_MASK:
        submit(&masks, new_node(NULL));
        break;
    case MASK_DONE:
        free(take_first(&masks));
        break;
    case PURGE:
        submit(&purges, new_node(NULL));
        break;
    case PURGE_DONE:
        if (purges) {
            cancel_all(&reads);
            cancel_all(&writes);
            free(take_first(&purges));
        }
        break;
    case CANCEL: {
        int value = __VERIFIER_nondet_int();
        if (!cancel(&reads, value) && !cancel(&writes, value) && !cancel(&masks, value) &&
            !cancel(&purges, value))
            cancel(&stalled, value);
        break;
    }
    case POWER_DOWN:
        is_powered = false;
        break;
    case POWER_UP:
        is_powered = true;
        «if¦while» (stalled)
            start_transfer(«stalled¦take_first(&stalled)»);
        break;
    }
}

int main(void)
{
    is_powered = true;
    for (int event; (event = __VERIFIER_nondet_int());)
        dispatch(event);
    cancel_all(&reads);
    cancel_all(&writes);
    cancel_all(&masks);
    cancel_all(&purges);
    cancel_all(&stalled);
    return 0;
}
