/* An array at the end of a struct is as long as its block allows. One before another member is not. */
#include <stdlib.h>

struct text {
    «¦int length;»
    char bytes[1];
    «int length;¦»
};

int main(void)
{
    struct text *text = malloc(sizeof *text + 8);
    if (!text)
        return 1;
    char *end = &text->bytes[1];
    text->bytes[2] = end != 0; //~ out-of-bounds
    free(text);
    return 0;
}
