/* `continue` ends the variables of the block that it leaves. */

int main(void)
{
    int *p;
    do {
        «¦static »int x = 0;
        p = &x;
        continue;
    } while (0);
    return *p; //~ use-after-scope
}
