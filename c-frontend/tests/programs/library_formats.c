/* `snprintf` against the real one, on every combination of a few flags, widths and precisions. */
#include <stdio.h>
#include <string.h>

#include "words.h"

static char format[16], buffer[32];

#define FORMAT(size, value) \
    (length = snprintf(buffer, size, format, value), observe(length), bytes(buffer, strlen(buffer)))

static void each_conversion(char *end, int is_plain)
{
    static const int numbers[] = { 0, 7, -130, -2147483647 - 1 };
    static const char *const conversions[] = { "d", "u", "X", "o", "hhd" };
    int length;
    for (int conversion = 0; conversion < 5; conversion++) {
        strcpy(end, conversions[conversion]);
        for (int index = 0; index < 4; index++)
            FORMAT(sizeof buffer, numbers[index]);
    }
    strcpy(end, "lld");
    FORMAT(3, -9223372036854775807LL - 1);
    /* The other flags are undefined for text. */
    if (is_plain) {
        strcpy(end, "s");
        FORMAT(sizeof buffer, ""), FORMAT(sizeof buffer, "text"), FORMAT(1, "text");
        strcpy(end, "c");
        FORMAT(sizeof buffer, 'c');
    }
}

void test(void)
{
    static const char *const sizes[] = { "", "1", "5", ".", ".2", "5.0", "5.3", "2.4" };
    char flags[3];
    EACH_WORD(flags, "-0+ ", 2)
        for (int index = 0; index < 8; index++) {
            strcat(strcat(strcpy(format, "%"), flags), sizes[index]);
            each_conversion(format + strlen(format), strspn(flags, "-") == strlen(flags));
        }
}
