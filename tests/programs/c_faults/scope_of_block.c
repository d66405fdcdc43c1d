/* The end of a block ends its variables. */

int main(void)
{
    int *p;
    {
        «¦static »int x = 0;
        p = &x;
    }
    return *p; //~ use-after-scope
}
