/* The end of a `switch` ends its variables. */

int main(void)
{
    int *p;
    switch (1) {
        «¦static »int x;
    case 1:
        x = 0;
        p = &x;
    }
    return *p; //~ use-after-scope
}
