/* The compiler's own functions. */
#include <alloca.h>
#include <limits.h>
#include <stdatomic.h>

void observe(long long);

static const long long samples[] = { 1, -1, 6, 200, -129, INT_MAX, INT_MIN, 1LL << 40, LLONG_MIN + 1 };
#define COUNT (int)(sizeof samples / sizeof *samples)

#define OVERFLOW(L, R, T) do { \
    L a = samples[i]; R b = samples[j]; T result; \
    observe(__builtin_add_overflow(a, b, &result)); observe(result); \
    observe(__builtin_sub_overflow(a, b, &result)); observe(result); \
    observe(__builtin_mul_overflow(a, b, &result)); observe(result); \
} while (0)

void test(void)
{
    for (int i = 0; i < COUNT; i++) {
        long long value = samples[i];
        observe(__builtin_clzll(value)); observe(__builtin_ctzll(value));
        observe(__builtin_popcount(value)); observe(__builtin_parityll(value));
        observe(__builtin_ffs(value)); observe(__builtin_clrsbll(value));
        observe(__builtin_bswap16(value)); observe(__builtin_bswap64(value));
        observe(__builtin_llabs(value)); observe(__builtin_expect(value > 0, 1));
        for (int j = 0; j < COUNT; j++) {
            OVERFLOW(int, int, int);
            OVERFLOW(unsigned, int, unsigned char);
            OVERFLOW(unsigned long, unsigned long, unsigned long);
            OVERFLOW(long long, unsigned, int);
        }
    }

    char *bytes = alloca(samples[2]);
    __builtin_memset(bytes, 7, 6);
    __builtin_prefetch(bytes);
    __asm__ volatile("" ::: "memory");
    observe(((char *)__builtin_assume_aligned(bytes, 1))[5]);
    observe(__builtin_strlen("four"));

    int cell = 5, expected = 4;
    observe(__atomic_fetch_add(&cell, 2, __ATOMIC_SEQ_CST));
    observe(__sync_sub_and_fetch(&cell, 1));
    observe(__atomic_compare_exchange_n(&cell, &expected, 9, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
    observe(expected);
    observe(__sync_val_compare_and_swap(&cell, 6, 10));
    observe(__atomic_nand_fetch(&cell, 3, __ATOMIC_RELAXED));
    __sync_synchronize();
    atomic_int counter = 1;
    counter += 2;
    counter++;
    atomic_store(&counter, atomic_load(&counter) * 2);
    observe(atomic_exchange(&counter, 3));
    observe(counter);
    atomic_flag flag = ATOMIC_FLAG_INIT;
    observe(atomic_flag_test_and_set(&flag)); observe(atomic_flag_test_and_set(&flag));
    atomic_flag_clear(&flag);
    observe(atomic_flag_test_and_set(&flag));
}
