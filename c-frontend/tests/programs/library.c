/* The models of the C library against the real one. */
#define _GNU_SOURCE
#include <ctype.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void observe(long long);

static void text(const char *string) { do observe(*string); while (*string++); }
static void sign(int order) { observe((order > 0) - (order < 0)); }
static void offset(const char *found, const char *start) { observe(found ? found - start : -1); }
#define FORMAT(size, ...) (observe(snprintf(buffer, size, __VA_ARGS__)), text(buffer))

static const char *const words[] = { "", "a", "ab", "Ab", "abcabc", "ca", " -12x", "\xff" };
#define COUNT (int)(sizeof words / sizeof *words)

static int ascending(const void *a, const void *b) { return *(const short *)a - *(const short *)b; }

static void numbers(void)
{
    static const char *const texts[] = { "", " +17x", "-0x1F", "0x", "0778", "-9223372036854775808",
        "9223372036854775808", "-99999999999999999999", "2147483648", "zz" };
    for (int index = 0; index < 10; index++)
        for (int base = 0; base < 40; base += base < 16 ? 8 : 20) {
            char *end;
            errno = 0;
            observe(strtol(texts[index], &end, base)); offset(end, texts[index]); observe(errno);
            observe(strtoul(texts[index], 0, base)); observe(strtoll(texts[index], 0, base));
            observe(strtoull(texts[index], 0, base));
        }
    short items[] = { 5, -1, 3, 3, 9, 0 };
    qsort(items, 6, sizeof *items, ascending);
    for (short key = -1; key < 6; key++) {
        observe(items[key < 0 ? 0 : key]);
        observe(bsearch(&key, items, 6, sizeof *items, ascending) != 0);
    }
    char fields[] = "a,,b", *rest = fields, *field, *joined;
    while ((field = strsep(&rest, ","))) text(field);
    observe(asprintf(&joined, "%s=%03d", "key", -4)); text(joined); free(joined);
}

static void strings(const char *a, const char *b)
{
    char buffer[16];
    sign(strcmp(a, b)); sign(strncmp(a, b, 2)); sign(strcasecmp(a, b)); sign(memcmp(a, b, 1));
    observe(strspn(a, b)); observe(strcspn(a, b));
    offset(strstr(a, b), a); offset(strpbrk(a, b), a); offset(strchr(a, *b), a);
    offset(strrchr(a, *b), a); offset(memchr(a, *b, strlen(a)), a);
    text(strcat(strcpy(buffer, a), b)); text(strncat(buffer, b, 1));
    offset(stpcpy(buffer, a), buffer);
    for (char *token = strtok(buffer, b); token; token = strtok(NULL, b)) text(token);
    observe(strncpy(buffer, a, 4)[3]);
}

void test(void)
{
    numbers();
    for (int i = 0; i < COUNT; i++) {
        for (int j = 0; j < COUNT; j++) strings(words[i], words[j]);
        char *whole = strdup(words[i]), *part = strndup(words[i], 2);
        text(whole); text(part); observe(strnlen(whole, 3)); observe(atoi(whole));
        free(whole); free(part);
    }
    int (*const classes[])(int) = { isalnum, isalpha, isblank, iscntrl, isdigit, isgraph, islower,
                                    isprint, ispunct, isspace, isupper, isxdigit };
    for (int c = -1; c < 256; c++) {
        int mask = 0;
        for (int i = 0; i < 12; i++) mask = mask << 1 | !!classes[i](c);
        observe(mask); observe(tolower(c)); observe(toupper(c));
    }

    char buffer[96] = "0123456789";
    text(memmove(buffer + 2, buffer, 5));
    FORMAT(96, "%d %i %u %x %X %o %c %% %s", -5, 0, -1, 255, 255, 8, 'c', "end");
    FORMAT(96, "%5d|%-5d|%05d|%+d|% d|%.3d|%8.3d|%.0d|%0d", 1, 2, -3, 4, 5, 6, -7, 0, 0);
    FORMAT(96, "%ld %lld %zu %hhd %hu %jd", -1L, -1LL << 40, (size_t)7, 200, 70000, INTMAX_MIN);
    FORMAT(96, "%*d|%*d|%.*s|%4s|%-4.1s|%.s", 3, 1, -3, 2, 2, "abc", "x", "yz", "gone");
    FORMAT(4, "%s", "truncated");
    observe(snprintf(NULL, 0, "%d", 12345));
    observe(sprintf(buffer, "%s%d", "n", 1));

    int *numbers = calloc(3, sizeof *numbers);
    numbers[1] = 5;
    numbers = realloc(numbers, 100 * sizeof *numbers);
    observe(numbers[1] + numbers[2]);
    free(numbers); free(NULL);
    volatile size_t huge = SIZE_MAX;
    observe(!malloc(huge)); observe(errno == ENOMEM); observe(!calloc(huge, 2));
    void *aligned;
    observe(posix_memalign(&aligned, 3, 8) == EINVAL); observe(posix_memalign(&aligned, 64, 8));
    free(aligned); free(aligned_alloc(32, 32));
    observe(abs(-3) + labs(4));
}
