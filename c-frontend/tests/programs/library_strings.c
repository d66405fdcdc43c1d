/* <string.h> and <ctype.h> against the real ones, on every pair of short words. */
#define _GNU_SOURCE
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "words.h"

static void sign(int order) { observe((order > 0) - (order < 0)); }

static char buffer[8];

/* All of the buffer is observed, so that a byte too many is noticed too. */
#define WRITE(start, call) \
    (memset(buffer, '#', sizeof buffer), strcpy(buffer, start), offset(call, buffer), bytes(buffer, sizeof buffer))

static void pair(const char *a, const char *b)
{
    sign(strcmp(a, b)); sign(strcasecmp(a, b)); sign(strcoll(a, b));
    observe(strspn(a, b)); observe(strcspn(a, b));
    offset(strstr(a, b), a); offset(strpbrk(a, b), a);
    WRITE(a, strcpy(buffer, b)); WRITE(a, stpcpy(buffer, b)); WRITE(a, strcat(buffer, b));
    for (size_t limit = 0; limit < 4; limit++) {
        sign(strncmp(a, b, limit)); sign(strncasecmp(a, b, limit));
        if (limit <= strlen(a) && limit <= strlen(b))
            sign(memcmp(a, b, limit));
    }
    char *rest, *token;
    WRITE(a, token = strtok_r(buffer, b, &rest));
    while (token)
        offset(token = strtok_r(NULL, b, &rest), buffer);
    WRITE(a, rest = buffer);
    do
        offset(token = strsep(&rest, b), buffer);
    while (token);
    bytes(buffer, sizeof buffer);
}

static void single(const char *word)
{
    static const int wanted[] = { 0, 'a', 'A', 0xe9, (signed char)0xe9, 'a' + 256 };
    for (int index = 0; index < 6; index++) {
        offset(strchr(word, wanted[index]), word); offset(strrchr(word, wanted[index]), word);
        offset(memchr(word, wanted[index], strlen(word)), word);
        offset(memrchr(word, wanted[index], strlen(word)), word);
    }
    for (size_t limit = 0; limit < 5; limit++) {
        observe(strnlen(word, limit));
        WRITE("xy", strncpy(buffer, word, limit)); WRITE("xy", strncat(buffer, word, limit));
        WRITE(word, memmove(buffer + 1, buffer, limit)); WRITE(word, memmove(buffer, buffer + 1, limit));
        char *copy = strndup(word, limit);
        bytes(copy, strlen(copy));
        free(copy);
    }
    WRITE("xy", mempcpy(buffer, word, strlen(word)));
}

void test(void)
{
    char a[4], b[3];
    EACH_WORD(a, "aA\xe9", 3) {
        single(a);
        EACH_WORD(b, "aA\xe9", 2)
            pair(a, b);
    }
    /* Through pointers, so that the compiler does not answer for the library. */
    int (*const volatile functions[])(int) = { isalnum, isalpha, isblank, iscntrl, isdigit, isgraph, islower,
                                               isprint, ispunct, isspace, isupper, isxdigit, tolower, toupper };
    for (int character = -128; character < 256; character++)
        for (int index = 0; index < 14; index++)
            observe(functions[index](character));
}
