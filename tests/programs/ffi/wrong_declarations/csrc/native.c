#include <stddef.h>

struct stats {
    int min, max;
    long long sum;
};

struct range {
    int low, high;
};

struct named {
    char name[16];
    char kind;
};

const long long total = 1;

void count(size_t *out)
{
    *out = 1;
}

void fill(struct stats *out)
{
    out->sum = 1;
}

int low(struct range range)
{
    return range.low;
}

void name(struct named *out)
{
    out->kind = 1;
}

int add(int a, int b)
{
    return a ^ b;
}

double half(double value)
{
    return value;
}

void nothing(void)
{
}

int from_rust(«int¦long long» value);

int call_rust(void)
{
    return from_rust(1); //~ ffi-mismatch
}
