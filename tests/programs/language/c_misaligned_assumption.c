/* The compiler may use aligned instructions for whatever it is told is aligned. */

int main(void)
{
    _Alignas(16) char bytes[32];
    char *part = __builtin_assume_aligned(bytes + 4, 16«¦, 4»); //~ misaligned
    *part = 0;
    return 0;
}
