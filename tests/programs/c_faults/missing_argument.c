/* `argv` ends with null. */

int main(int argc, char **argv)
{
    return argv[«1¦0»][0]; //~ null-deref
}
