/* An argument is a string that the program may pass on, and need not free. */

#include <string.h>

int main(int argc, char **argv)
{
    return argc > «0¦1» && strlen(argv[1]) > 3; //~ null-deref
}
