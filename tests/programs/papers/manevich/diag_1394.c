/* A model of a FireWire diagnostics driver, the paper's `1394diag`. One device holds the heads of
 * five rings, and a loop dispatches requests. The twin frees a detached buffer that it has just put
 * on another ring. */

#include "list.h"

struct device {
    struct node bus_resets, roms, address_ranges, resources, buffers;
};

enum request {
    AWAIT_RESET = 1,
    CANCEL_WAIT,
    BUS_RESET,
    SET_ROM,
    CLEAR_ROM,
    ALLOCATE_RANGE,
    FREE_RANGE,
    ALLOCATE_RESOURCE,
    FREE_RESOURCE,
    ATTACH_BUFFER,
    DETACH_BUFFER,
};

static bool is_device(const struct device *device)
{
    return is_ring(&device->bus_resets) && is_ring(&device->roms) &&
           is_ring(&device->address_ranges) && is_ring(&device->resources) &&
           is_ring(&device->buffers);
}

static void push_front(struct node *head, struct node *node)
{
    node->next = head->next;
    head->next = node;
}

static void push_back(struct node *head, struct node *node)
{
    struct node *last = head;
    while (last->next != head)
        last = last->next;
    push_front(last, node);
}

/* Unlinks the node with that value, if there is one. */
static struct node *take(struct node *head, int value)
{
    for (struct node *prev = head; prev->next != head; prev = prev->next) {
        struct node *node = prev->next;
        if (node->value == value) {
            prev->next = node->next;
            return node;
        }
    }
    return NULL;
}

static void drain(struct node *head)
{
    while (head->next != head) {
        struct node *node = head->next;
        head->next = node->next;
        free(node);
    }
}

static void dispatch(struct device *device, enum request request, int handle)
{
    SHAPECHECK_INVARIANT(is_device(device)); //~ broken-invariant
    switch (request) {
    case AWAIT_RESET:
        push_back(&device->bus_resets, new_node(NULL));
        break;
    case CANCEL_WAIT:
        free(take(&device->bus_resets, handle));
        break;
    case BUS_RESET:
        drain(&device->bus_resets);
        break;
    case SET_ROM:
        push_front(&device->roms, new_node(NULL));
        break;
    case CLEAR_ROM:
        free(take(&device->roms, handle));
        break;
    case ALLOCATE_RANGE:
        push_front(&device->address_ranges, new_node(NULL));
        break;
    case FREE_RANGE:
        free(take(&device->address_ranges, handle));
        break;
    case ALLOCATE_RESOURCE:
        push_front(&device->resources, new_node(NULL));
        break;
    case FREE_RESOURCE:
        free(take(&device->resources, handle));
        break;
    case ATTACH_BUFFER: {
        struct node *resource = take(&device->resources, handle);
        if (resource)
            push_back(&device->buffers, resource);
        break;
    }
    case DETACH_BUFFER: {
        struct node *buffer = take(&device->buffers, handle);
        if (buffer)
            push_front(&device->resources, buffer);«
        free(buffer);¦»
        break;
    }
    }
}

int main(void)
{
    struct device *device = xmalloc(sizeof *device);
    *device = (struct device){
        .bus_resets.next = &device->bus_resets,
        .roms.next = &device->roms,
        .address_ranges.next = &device->address_ranges,
        .resources.next = &device->resources,
        .buffers.next = &device->buffers,
    };
    for (int request; (request = __VERIFIER_nondet_int());)
        dispatch(device, request, __VERIFIER_nondet_int());
    drain(&device->bus_resets);
    drain(&device->roms);
    drain(&device->address_ranges);
    drain(&device->resources);
    drain(&device->buffers);
    free(device);
    return 0;
}
