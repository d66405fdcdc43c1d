/* `break` ends the variables of the block that it leaves. */

int main(void)
{
    int *p;
    for (;;) {
        «¦static »int x = 0;
        p = &x;
        break;
    }
    return *p; //~ use-after-scope
}
