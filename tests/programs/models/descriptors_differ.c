/* Two files that are open at once have different descriptors, so each slot is freed once. */
//@ known-miss: false-warning: a proof does not know that two descriptors differ

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static char *buffers[16];

int main(void)
{
    int in = open("/dev/null", O_RDONLY), out = open("/dev/null", O_WRONLY);
    if (in < 0 || in >= 16 || out < 0 || out >= 16)
        return 1;
    buffers[in] = malloc(8);
    buffers[out] = malloc(8);
    free(buffers[in]);
    free(buffers[out]);
    close(in);
    close(out);
    return 0;
}
