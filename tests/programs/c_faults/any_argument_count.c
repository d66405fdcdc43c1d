/* `main` gets any number of arguments, and at least one. */

int main(int argc, char **argv)
{
    int *p = 0;
    (void)argv;
    if (argc «> 1¦< 1»)
        return *p; //~ null-deref
}
