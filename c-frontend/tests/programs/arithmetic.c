/* Operators and conversions at every width. */
#include <limits.h>
#include <stdint.h>

void observe(long long);

static const long long samples[] = { 0, 1, -1, 7, -128, 255, 40000, INT_MIN + 1, UINT_MAX, LLONG_MAX };
#define COUNT (int)(sizeof samples / sizeof *samples)

#define OPERATE(L, R) do { \
    L a = samples[i], c; R b = samples[j]; \
    observe(a + b); observe(a - b); observe(a * b); observe(a & b); observe(a | b); observe(a ^ b); \
    if (b) { observe(a / b); observe(a % b); c = a; observe(c /= b); } \
    observe((a < b) + 2 * (a <= b) + 4 * (a > b) + 8 * (a >= b) + 16 * (a == b) + 32 * (a != b)); \
    observe(a << (b & 7)); observe(a >> (b & 7)); observe(-a); observe(~a); observe(!a); \
    observe((a && b) + 2 * (a || b)); observe(a ? a : b); observe(a ?: b); \
    c = a; observe(c += b); observe(c >>= 1LL); observe(c++); observe(--c); observe(c--); observe(c); \
} while (0)

enum colour { RED = -1, GREEN, BLUE = 300 };

void test(void)
{
    for (int i = 0; i < COUNT; i++)
        for (int j = 0; j < COUNT; j += 1 + i % 2) {
            OPERATE(_Bool, int);
            OPERATE(signed char, unsigned char);
            OPERATE(unsigned short, long);
            OPERATE(int, unsigned);
            OPERATE(long long, unsigned);
            OPERATE(unsigned long long, short);
#ifdef __SIZEOF_INT128__
            observe((__int128)samples[i] * samples[j] >> 64);
#endif
        }

    int array[8] = { 0, 1, 2, 3, 4, 5, 6, 7 }, *p = array + 5, *q = &array[1];
    signed char back = -2;
    observe(p - q); observe(q - p); observe(p[back]); observe(2[q]); observe(*(1u + q));
    observe(*p--); observe(*--p); observe(*(p -= 2u)); observe(p == q); observe(q < q + 1);
    observe(*(int *)((void *)q + sizeof(int)));
    observe(*(int *)(((uintptr_t)q | 1) & ~(uintptr_t)1));
    enum colour colour = RED;
    observe(colour < GREEN); observe('\377'); observe(L"ab"[1]);
    observe(_Generic(p, int *: 1, default: 2));
    observe((back++, back++, back));

    union { double real; long long bits; } pun = { 1.5 }, copy;
    copy.real = pun.real;
    observe(copy.bits);
}
