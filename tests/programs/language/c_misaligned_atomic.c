/* An atomic access needs the alignment of its type too. */

int main(void)
{
    _Alignas(8) char bytes[16] = { 0 };
    return __atomic_fetch_add((int *)(bytes + «2¦4»), 1, __ATOMIC_RELAXED); //~ misaligned
}
