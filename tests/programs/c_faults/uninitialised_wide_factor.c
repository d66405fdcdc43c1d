// The product cannot overflow, but the test of that still reads its factor.
#include <stdlib.h>

int main(void) {
    unsigned long *factor = «malloc(8)¦calloc(1, 8)»;
    if (!factor) return 0;
    unsigned __int128 wide = *factor, product;
    if (__builtin_mul_overflow(wide, (unsigned __int128)0xcccccccd, &product)) //~ uninit-read
        abort();
    free(factor);
    return 0;
}
