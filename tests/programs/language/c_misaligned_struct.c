/* `malloc` does not give the alignment that this struct asks for. */

#include <stdlib.h>

struct __attribute__((aligned(64))) line {
    char bytes[64];
};

int main(void)
{
    struct line *line = «malloc(¦aligned_alloc(_Alignof(struct line), »sizeof *line);
    if (!line)
        return 1;
    line->bytes[3] = 0; //~ misaligned
    free(line);
    return 0;
}
