/* `goto` ends the variables of each block that it leaves. */

int main(void)
{
    int *p;
    {
        {
            «¦static »int x = 0;
            p = &x;
            goto out;
        }
    }
out:;
    return *p; //~ use-after-scope
}
