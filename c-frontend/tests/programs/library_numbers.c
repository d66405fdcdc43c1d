/* Parsing, sorting and searching against the real ones, on every short word and at the limits. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "words.h"

#define PARSE(function) \
    (errno = 0, end = 0, observe(function(text, &end, base)), offset(end, text), observe(errno))

static void in_base(const char *text, int base)
{
    char *end;
    PARSE(strtol);
    PARSE(strtoull);
}

static void at_limit(const char *text)
{
    char *end;
    for (int base = -1; base < 38; base += base < 2 || base > 34 ? 1 : 4)
        PARSE(strtol), PARSE(strtoll), PARSE(strtoul), PARSE(strtoull);
    observe(atoi(text)); observe(atol(text)); observe(atoll(text));
}

/* Letters that differ only in case are equal, which shows where equal elements go. */
static int by_letter(const void *a, const void *b) { return (*(char *)a | 32) - (*(char *)b | 32); }

void test(void)
{
    char text[32];
    EACH_WORD(text, " -+08xf", 3) {
        in_base(text, 0); in_base(text, 8); in_base(text, 16);
        observe(atoi(text));
    }
    static const char *const limits[] = { "214748364", "429496729", "922337203685477580", "1844674407370955161",
                                          "99999999999999999999" };
    for (int index = 0; index < 5; index++)
        for (char last[] = "5"; *last <= '9'; ++*last) {
            strcat(strcat(strcpy(text, "-"), limits[index]), last);
            at_limit(text);
            at_limit(text + 1);
        }
    EACH_WORD(text, "aAbd", 4) {
        size_t count = strlen(text);
        qsort(text, count, 1, by_letter);
        bytes(text, count);
        for (char key = 'a'; key <= 'e'; key++)
            offset(bsearch(&key, text, count, 1, by_letter), text);
    }
}
