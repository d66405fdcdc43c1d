/* A postcondition sees the values of the parameters at entry, and the result. */

#include <shapecheck.h>

struct pair {
    int first, second;
};

static struct pair twice(int n)
{
    SHAPECHECK_ENSURES_RESULT(struct pair it, it.second == n); //~ broken-invariant
    struct pair pair = { n, n };
    n++;
    «pair.second = n;¦»
    return pair;
}

int main(void)
{
    return twice(3).first;
}
