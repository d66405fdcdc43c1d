/* A character driver whose devices live in memory. They are an array, and each keeps a doubly
 * linked list of quanta that own their buffers. The twin's `trim` keeps the freed list. */

#include "common.h"
#include <string.h>

enum { DEVICES = 4, QUANTUM = 16 };

struct quantum {
    struct quantum *next, *prev;
    char *data; /* Null until it is written to. */
};

struct device {
    struct quantum *first;
    unsigned long size;
};

static struct device *devices;

static bool is_chain(const struct quantum *quantum, const struct quantum *prev)
{
    return !quantum || (quantum->prev == prev && is_chain(quantum->next, quantum));
}

static struct quantum *new_quantum(struct quantum *prev)
{
    struct quantum *quantum = malloc(sizeof *quantum);
    if (quantum)
        *quantum = (struct quantum){ .prev = prev };
    return quantum;
}

/* Walks to a quantum, growing the list on the way. Null if memory runs out. */
static struct quantum *follow(struct device *device, unsigned long index)
{
    if (!device->first)
        device->first = new_quantum(NULL);
    struct quantum *quantum = device->first;
    while (quantum && index--) {
        if (!quantum->next)
            quantum->next = new_quantum(quantum);
        quantum = quantum->next;
    }
    return quantum;
}

static int device_write(struct device *device, unsigned long position, char byte)
{
    SHAPECHECK_INVARIANT(is_chain(device->first, NULL));
    struct quantum *quantum = follow(device, position / QUANTUM);
    if (!quantum)
        return -1;
    if (!quantum->data) {
        quantum->data = malloc(QUANTUM);
        if (!quantum->data)
            return -1;
        memset(quantum->data, 0, QUANTUM);
    }
    quantum->data[position % QUANTUM] = byte;
    if (device->size <= position)
        device->size = position + 1;
    return 0;
}

static int device_read(struct device *device, unsigned long position, char *byte)
{
    SHAPECHECK_INVARIANT(is_chain(device->first, NULL));
    if (position >= device->size)
        return -1;
    struct quantum *quantum = follow(device, position / QUANTUM);
    if (!quantum || !quantum->data)
        return -1;
    *byte = quantum->data[position % QUANTUM];
    return 0;
}

static void trim(struct device *device)
{
    SHAPECHECK_INVARIANT(is_chain(device->first, NULL)); //~ broken-invariant
    for (struct quantum *quantum = device->first, *next; quantum; quantum = next) {
        next = quantum->next;
        free(quantum->data);
        free(quantum);
    }
    «¦device->first = NULL;»
    device->size = 0;
}

int main(void)
{
    devices = xmalloc(DEVICES * sizeof *devices);
    memset(devices, 0, DEVICES * sizeof *devices);
    while (__VERIFIER_nondet_int()) {
        int minor = __VERIFIER_nondet_int(), position = __VERIFIER_nondet_int();
        char byte;
        if (minor < 0 || minor >= DEVICES || position < 0)
            continue;
        switch (__VERIFIER_nondet_int()) {
        case 0:
            trim(&devices[minor]);
            break;
        case 1:
            device_read(&devices[minor], position, &byte);
            break;
        default:
            device_write(&devices[minor], position, 'x');
        }
    }
    for (int minor = 0; minor < DEVICES; minor++)
        trim(&devices[minor]);
    free(devices);
    return 0;
}
