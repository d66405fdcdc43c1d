/* After a failure the buffer is undefined. */
//@ known-miss: missed: a run leaves it alone

#include <unistd.h>

int main(void)
{
    char path[64] = ".";
    if (!getcwd(path, sizeof path)) {
        «¦return 1;»
    }
    if (path[0] == '/') //~ uninit-read
        return 0;
    return 2;
}
