#include <stdlib.h>

int unknown(void);

static int zero(void) { return 0; }

int main(void) {
    int *cell = malloc(sizeof *cell);
    free(cell);
    if (cell && rand())
        *cell = 1;
    return zero();
}
