/* One bit-field may be set while its neighbour is uninitialised. */

struct s {
    unsigned a : 1, b : 1;
};

int main(void)
{
    struct s x;
    x.a = 1;
    if (x.«b¦a») //~ uninit-read
        return 1;
}
