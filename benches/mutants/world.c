/* Runs a program under test many times, each with inputs and failed allocations of its own. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RUNS = 48, FAULT = 23 };

int __real_main(void);
void *__real_malloc(size_t size);

static unsigned seed, inputs;

/* Each run has its own odds of a zero, which ends most loops, and its own spread of keys. */
int __VERIFIER_nondet_int(void)
{
    static const unsigned odds[] = { 2, 3, 6, 12, 40, 100 }, spreads[] = { 3, 9, 100, 100000 };
    if (++inputs > 3000 || random() % odds[seed % 6] == 0)
        return 0;
    return 1 + random() % spreads[seed / 6 % 4];
}

void __VERIFIER_assume(int condition)
{
    if (!condition)
        _exit(0);
}

void *__wrap_malloc(size_t size)
{
    return seed >= RUNS / 2 && random() % 16 == 0 ? NULL : __real_malloc(size);
}

int __wrap_main(void)
{
    for (seed = 0; seed < RUNS; seed++) {
        int status;
        if (fork() == 0) {
            srandom(seed + 1);
            ualarm(200000, 0);
            __real_main();
            exit(0);
        }
        wait(&status);
        if (WIFEXITED(status) && WEXITSTATUS(status) == FAULT)
            return FAULT;
    }
    return 0;
}
