/* What takes a string may read it to its end. */
//@ known-miss: missed: glibc stops at the first match, and so does a run

#include <string.h>

int main(void)
{
    char tag[«3¦4»] = "a=b";
    return strchr(tag, '=') != 0; //~ out-of-bounds
}
