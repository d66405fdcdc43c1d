/* The body of an `if` is a block, which ends its compound literals. */

int main(void)
{
    int *p;
    «if (1)¦»
        p = &(int){ 0 };
    return *p; //~ use-after-scope
}
