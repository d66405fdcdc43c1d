/* Starting, ending, errno and sources of input. */

enum { ENOMEM = 12, EINVAL = 22, ERANGE = 34 };

static int error_number;

int *__errno_location(void) { return &error_number; }
int *__error(void) { return &error_number; }
int *__errno(void) { return &error_number; }

void __shapecheck_store_errno(int value) { error_number = value; }

/* What can fail may also set errno on its way to success. */
void __shapecheck_disturb_errno(void)
{
    if (__shapecheck_is_proof())
        error_number = __shapecheck_unknown();
}

void abort(void)
{
    __shapecheck_excuse_leaks();
    __shapecheck_halt();
}

void exit(int status) { __shapecheck_halt(); }
void _exit(int status) { __shapecheck_halt(); }
void _Exit(int status) { __shapecheck_halt(); }

void __assert_fail(const char *condition, const char *file, unsigned line, const char *function)
{
    __shapecheck_assertion_fails(condition);
}

void __assert_rtn(const char *function, const char *file, int line, const char *condition)
{
    __shapecheck_assertion_fails(condition);
}

/* For a program that does not include <assert.h>. */
void assert(int condition)
{
    if (!condition)
        __shapecheck_assertion_fails(0);
}

void __VERIFIER_assume(int condition) { __shapecheck_assume(condition); }

int rand(void) { return __shapecheck_input() & 0x7fffffff; }
long random(void) { return __shapecheck_input() & 0x7fffffff; }
void srand(unsigned seed) {}
void srandom(unsigned seed) {}

long time(long *result)
{
    long now = __shapecheck_unknown_wide();
    if (result)
        *result = now;
    return now;
}

long clock(void) { return __shapecheck_unknown_wide(); }
int getpid(void) { return __shapecheck_unknown(); }

/* A signal may cut it short. */
int usleep(unsigned duration)
{
    __shapecheck_set_errno(__shapecheck_unknown());
    return __shapecheck_unknown();
}

unsigned sleep(unsigned duration) __attribute__((alias("usleep")));

/* The least value of a type has no opposite, and an optimiser takes every result for positive. */
static long long magnitude_of(long long value, long long most)
{
    if (value < -most)
        __shapecheck_assumption("signed sums and differences in C do not overflow");
    return value < 0 ? -value : value;
}

int abs(int value) { return magnitude_of(value, -1U / 2); }
long labs(long value) { return magnitude_of(value, -1UL / 2); }
long long llabs(long long value) { return magnitude_of(value, -1ULL / 2); }

int __shapecheck_any_count(void)
{
    int count = 0;
    while (count < 0x7ffffffe && __shapecheck_repeat())
        count++;
    return count;
}

/* Bytes that are drawn one by one would hardly ever spell a large number. */
static char *any_numeral(void)
{
    int value = __shapecheck_input();
    unsigned magnitude = value < 0 ? -(unsigned)value : value;
    size_t length = 1 + (value < 0);
    for (unsigned rest = magnitude; rest >= 10; rest /= 10)
        length++;
    char *string = __shapecheck_permanent(length + 1);
    string[0] = '-';
    string[length] = 0;
    do
        string[--length] = '0' + magnitude % 10;
    while (magnitude /= 10);
    return string;
}

/* The form of argv: any strings, then a null pointer. */
char **__shapecheck_any_strings(int count)
{
    char **strings = __shapecheck_permanent(((size_t)count + 1) * sizeof *strings);
    for (int index = 0; index < count; index++) {
        if (!__shapecheck_is_proof() && index > 0 && __shapecheck_repeat()) {
            strings[index] = any_numeral();
            continue;
        }
        int length = __shapecheck_any_count();
        char *string = __shapecheck_permanent((size_t)length + 1);
        for (int at = 0; at < length; at++) {
            char byte = __shapecheck_input();
            string[at] = byte ? byte : 'a';
        }
        string[length] = 0;
        strings[index] = string;
    }
    strings[count] = 0;
    return strings;
}
