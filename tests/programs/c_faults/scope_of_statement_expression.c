/* The end of a statement expression ends its variables. */

int main(void)
{
    int *p;
    p = ({
        «¦static »int x = 0;
        &x;
    });
    return *p; //~ use-after-scope
}
