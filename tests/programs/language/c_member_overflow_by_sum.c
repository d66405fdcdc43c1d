/* `*(array + i)` is an index like any other. */

struct pair {
    int left[4];
    int right;
};

int main(void)
{
    struct pair p = { { 0 }, 0 };
    int *end = p.left + 4;
    *(p.left + «4¦3») = 1; //~ out-of-bounds
    return p.right + end[-1];
}
