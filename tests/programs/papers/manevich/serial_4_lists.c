/* A model of a serial port driver, with four queues in local variables. The twin's purge frees the
 * writes but keeps their head. */

#include "serial.h"

int main(void)
{
    struct node *reads = NULL, *writes = NULL, *masks = NULL, *purges = NULL;
    for (int event; (event = __VERIFIER_nondet_int());) {
        switch (event) {
        case READ:
            submit(&reads, new_node(NULL));
            break;
        case READ_DONE:
            free(take_first(&reads));
            break;
        case WRITE:
            submit(&writes, new_node(NULL));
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
                «free_list(writes)¦cancel_all(&writes)»;
                free(take_first(&purges));
            }
            break;
        case CANCEL: {
            int value = __VERIFIER_nondet_int();
            if (!cancel(&reads, value) && !cancel(&writes, value) && !cancel(&masks, value))
                cancel(&purges, value);
            break;
        }
        }
        SHAPECHECK_CHECK(is_list(reads) && is_list(writes)); //~ broken-invariant
        SHAPECHECK_CHECK(is_list(masks) && is_list(purges));
    }
    cancel_all(&reads);
    cancel_all(&writes);
    cancel_all(&masks);
    cancel_all(&purges);
    return 0;
}
