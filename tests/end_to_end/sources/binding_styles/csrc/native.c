#include <stdarg.h>

enum colour { RED, GREEN };

union value {
    int number;
    void *pointer;
};

struct hidden {
    long a;
    double b;
};

struct flags {
    unsigned a : 1, b : 20;
    short after;
};

struct text {
    int length;
    char bytes[];
};

struct head {
    int type;
    struct head *next;
    long private_part[3];
};

struct mixed {
    union value value;
    int (*hook)(void *, int);
    long spare[2];
    char last;
};

void styles(const char *text, unsigned sign, enum colour colour, struct hidden *a, struct hidden *b,
            struct hidden *c, struct flags *flags, struct text *flexible, struct head *prefix,
            struct mixed mixed, void (*callback)(int), struct head *bytes, _Bool truth)
{
}

int ignored_result(va_list list, ...)
{
    return 0;
}

struct inner {
    long long wide;
};

struct outer {
    struct inner *inner;
};

void deep(struct outer *outer)
{
}

void unused(long long value)
{
}

void unordered(struct head *head)
{
}
