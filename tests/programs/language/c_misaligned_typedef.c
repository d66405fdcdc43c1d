/* The `aligned` attribute of a typedef may lower what a pointer promises. */

typedef int word «¦__attribute__((aligned(1)))»;

static int get(const word *at) { return *at ^ at[1]; } //~ misaligned

int main(void)
{
    _Alignas(int) char bytes[12] = { 0 };
    return get((word *)(bytes + 2));
}
