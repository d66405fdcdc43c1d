#define _GNU_SOURCE 1
#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <unistd.h>

#define WEAK __attribute__((weak))

/* A program may never end, or may run out of stack, so its leaks are looked for then too. */
WEAK void __lsan_do_leak_check(void);
static void end_the_program(int signal)
{
    if (__lsan_do_leak_check)
        __lsan_do_leak_check();
    _exit(0);
}

static void watch_for_leaks(void)
{
    static char spare[1 << 20];
    struct sigaction action = {.sa_handler = end_the_program, .sa_flags = SA_ONSTACK};
    sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, 0);
    sigaction(SIGSEGV, &action, 0);
    sigaction(SIGALRM, &action, 0);
    alarm(5);
}

/* Gives the values in turn, and then the last one. A program that keeps asking is ended. */
#define INPUT(name, ...)                                          \
    static long long name(void)                                   \
    {                                                             \
        static const long long values[] = {__VA_ARGS__};          \
        static size_t next;                                       \
        size_t last = sizeof values / sizeof *values - 1;         \
        if (next++ > last + 10000)                                \
            end_the_program(0);                                   \
        return values[next <= last ? next - 1 : last];            \
    }

void __real_exit(int status);

/* To give up is no fault, whatever the status. */
void __wrap_exit(int status) { __real_exit(0); }
void __wrap_abort(void) { _exit(0); }
WEAK void __VERIFIER_assume(int condition) { if (!condition) _exit(0); }
WEAK void __VERIFIER_error(void) { _exit(0); }

/* A stale pointer on the stack would hide a leak, so `main` runs below all that is searched later. */
__attribute__((no_sanitize_address)) static void run_main(int start(int, char **, char **), int count, char **arguments)
{
    volatile char spacer[1 << 16];
    for (size_t at = 0; at < sizeof spacer; at++)
        spacer[at] = 0;
    /* Valgrind only sees an uninitialised status that is tested. */
    if (start(count, arguments, (char *[]){0}))
        spacer[0] = 1;
}
