/* Arguments, results, function pointers and variadic functions. */
#include <stdarg.h>

void observe(long long);

struct big { long a, b, c; };
typedef union { int *number; char *text; } __attribute__((transparent_union)) either;

static struct big swap(struct big value) { long a = value.a; value.a = value.c; value.c = a; return value; }
static int twice(int value) { return 2 * value; }
static int factorial(int n) { return n ? n * factorial(n - 1) : 1; }
static int (*choose(int which))(int) { return which ? twice : &factorial; }
static int first(either pointer) { return *pointer.number; }
static signed char narrow(int value) { return value; }
static void nothing(void) { return observe(3); }

int old();
int old(a, b) char a; short *b; { return a + *b; }
int renamed(int) __asm__("target");
int target(int value) { return value + 1; }
int aliased(int) __attribute__((alias("target")));
inline int shared(void) { return 8; }
extern int shared(void);

static void drain(const char *kinds, va_list list)
{
    for (; *kinds; kinds++)
        switch (*kinds) {
        case 'i': observe(va_arg(list, int)); break;
        case 'l': observe(va_arg(list, long long)); break;
        case 's': observe(*va_arg(list, char *)); break;
        case 'd': va_arg(list, double); break;
        case 'b': observe(va_arg(list, struct big).c); break;
        }
}

static void each(const char *kinds, ...)
{
    va_list list, copy;
    va_start(list, kinds);
    va_copy(copy, list);
    drain(kinds, list);
    drain(kinds, copy);
    va_end(copy);
    va_end(list);
}

void test(void)
{
    struct big big = { 1, 2, 3 }, swapped = swap(big);
    observe(big.a * 10 + swapped.a);
    big = swap(swap(swap(big)));
    observe(big.c);
    observe(choose(0)(5)); observe((**choose(1))(5)); observe(choose(1) == twice);
    int number = 7;
    short small = 4;
    observe(first(&number)); observe(narrow(200)); observe(old(257, &small));
    observe(renamed(1)); observe(aliased(2)); observe(shared());
    nothing();
    each("");
    each("ilsdbi", (char)-1, 1LL << 40, "z", 1.5, big, small);
    void (*indirect)(const char *, ...) = each;
    indirect("ii", 5, 6);
}
