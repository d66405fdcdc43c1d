/* A function that falls off its end returns nothing that may be used. */

int f(int n)
{
    if (n)
        return 1;
}

int main(void)
{
    if (f(«0¦1»)) //~ uninit-read
        return 1;
}
