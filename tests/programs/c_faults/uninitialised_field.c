/* An uninitialised field may be copied, but not used. */

struct s {
    int a, b;
};

int main(void)
{
    struct s x, y;
    x.a = 1;
    y = x;
    if (y.«b¦a») //~ uninit-read
        return 1;
}
