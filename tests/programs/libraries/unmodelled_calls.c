/* What is not modelled costs only the exports that reach it, and what they call. */
//@ known-miss: unproved: assembly, `setjmp` and threads are not modelled

#include <pthread.h>
#include <setjmp.h>

static int with_assembly(const int *cell) { return *cell; }
static int with_jumps(const int *cell) { return *cell; }
static void *with_threads(void *cell) { return cell; }
static int apart(const int *cell) { return *cell; }

int plain(const int *cell) { return apart(cell); }

int assembly(const int *cell)
{
    int value = with_assembly(cell) + plain(cell);
    __asm__("nop" : "+r"(value));
    return value;
}

int jumps(const int *cell)
{
    jmp_buf place;
    return setjmp(place) ? 0 : with_jumps(cell);
}

int threads(int *cell)
{
    pthread_t thread;
    return pthread_create(&thread, 0, with_threads, cell);
}
