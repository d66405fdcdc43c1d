/* `__builtin_unreachable` must not be reached. */

int main(void)
{
    if («1¦0»)
        __builtin_unreachable(); //~ invalid-value
}
