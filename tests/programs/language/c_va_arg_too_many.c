/* A list of strings lacks its terminating NULL. */

#include <stdarg.h>
#include <string.h>

static size_t total(const char *first, ...)
{
    va_list ap;
    size_t n = 0;
    va_start(ap, first);
    for (const char *s = first; s; s = va_arg(ap, const char *)) //~ out-of-bounds|null-deref|uninit-read
        n += strlen(s);
    va_end(ap);
    return n;
}

int main(void)
{
    return total("a", "b"«¦, (char *)NULL») != 2;
}
