/* The end of a block ends its arrays of variable length. */

int main(void)
{
    int *p;
    int n = 2;
    «{¦»
        int x[n];
        x[0] = 0;
        p = x;
    «}¦»
    return *p; //~ use-after-scope
}
