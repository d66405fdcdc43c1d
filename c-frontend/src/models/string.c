/* <string.h>. The models call static helpers, which a program's own `strlen` does not replace. */

void *memcpy(void *to, const void *from, size_t length) { return __shapecheck_copy_apart(to, from, length); }
void *memmove(void *to, const void *from, size_t length) { return __shapecheck_copy(to, from, length); }
void *memset(void *to, int byte, size_t length) { return __shapecheck_fill(to, byte, length); }
void bzero(void *to, size_t length) { __shapecheck_fill(to, 0, length); }
void explicit_bzero(void *to, size_t length) { __shapecheck_fill(to, 0, length); }

void *mempcpy(void *to, const void *from, size_t length)
{
    return (char *)__shapecheck_copy_apart(to, from, length) + length;
}

/* Only the sign of a comparison is specified. A run has the difference that glibc gives. */
static int order(unsigned char left, unsigned char right)
{
    if (!__shapecheck_is_proof())
        return left - right;
    if (left == right)
        return 0;
    int any = __shapecheck_unknown();
    if (left < right)
        __shapecheck_assume(any < 0);
    else
        __shapecheck_assume(any > 0);
    return any;
}

/* It may read all of both ranges, wherever they first differ. */
int memcmp(const void *left, const void *right, size_t length)
{
    const char *l = left, *r = right;
    __shapecheck_touch(l, length);
    __shapecheck_touch(r, length);
    for (size_t at = 0; at < length; at++)
        if (l[at] != r[at])
            return order(l[at], r[at]);
    return 0;
}

void *memchr(const void *bytes, int wanted, size_t length)
{
    for (size_t at = 0; at < length; at++)
        if (((const char *)bytes)[at] == (char)wanted)
            return (char *)bytes + at;
    return 0;
}

void *memrchr(const void *bytes, int wanted, size_t length)
{
    while (length--)
        if (((const char *)bytes)[length] == (char)wanted)
            return (char *)bytes + length;
    return 0;
}

static size_t length_of(const char *string)
{
    size_t length = 0;
    while (string[length])
        length++;
    return length;
}

static size_t length_within(const char *string, size_t limit)
{
    size_t length = 0;
    while (length < limit && string[length])
        length++;
    return length;
}

/* What takes a string may read all of it, though glibc stops once it has its answer. */
static void may_read_all(const char *string)
{
    if (__shapecheck_is_proof())
        length_of(string);
}

size_t __shapecheck_string_length(const char *string) { return length_of(string); }
size_t strlen(const char *string) { return length_of(string); }
size_t strnlen(const char *string, size_t limit) { return length_within(string, limit); }

/* Returns where it put the terminator. */
static char *copy_string(char *to, const char *from, size_t length)
{
    __shapecheck_copy_apart(to, from, length);
    to[length] = 0;
    return to + length;
}

/* The terminators may not overlap either. */
static char *copy_whole(char *to, const char *from)
{
    size_t length = length_of(from);
    char *end = copy_string(to, from, length);
    __shapecheck_assert_apart(to, from, length + 1);
    return end;
}

char *stpcpy(char *to, const char *from) { return copy_whole(to, from); }

char *strcpy(char *to, const char *from)
{
    copy_whole(to, from);
    return to;
}

char *strncpy(char *to, const char *from, size_t size)
{
    size_t length = length_within(from, size);
    __shapecheck_copy_apart(to, from, length);
    __shapecheck_fill(to + length, 0, size - length);
    return to;
}

char *strcat(char *to, const char *from)
{
    copy_whole(to + length_of(to), from);
    return to;
}

char *strncat(char *to, const char *from, size_t limit)
{
    copy_string(to + length_of(to), from, length_within(from, limit));
    return to;
}

static char *duplicate(const char *string, size_t length)
{
    char *copy = malloc(length + 1);
    if (copy)
        copy_string(copy, string, length);
    return copy;
}

char *strdup(const char *string) { return duplicate(string, length_of(string)); }
char *strndup(const char *string, size_t limit) { return duplicate(string, length_within(string, limit)); }

int strcmp(const char *left, const char *right)
{
    may_read_all(left);
    may_read_all(right);
    size_t at = 0;
    while (left[at] == right[at] && left[at])
        at++;
    return order(left[at], right[at]);
}

int strncmp(const char *left, const char *right, size_t limit)
{
    for (size_t at = 0; at < limit; at++)
        if (left[at] != right[at] || !left[at])
            return order(left[at], right[at]);
    return 0;
}

static char *find(const char *string, char wanted)
{
    for (; *string != wanted; string++)
        if (!*string)
            return 0;
    return (char *)string;
}

char *strchr(const char *string, int wanted)
{
    may_read_all(string);
    return find(string, wanted);
}

char *strrchr(const char *string, int wanted)
{
    const char *last = 0;
    do {
        if (*string == (char)wanted)
            last = string;
    } while (*string++);
    return (char *)last;
}

char *strstr(const char *string, const char *wanted)
{
    may_read_all(string);
    size_t length = length_of(wanted);
    do {
        size_t same = 0;
        while (same < length && string[same] == wanted[same])
            same++;
        if (same == length)
            return (char *)string;
    } while (*string++);
    return 0;
}

static size_t span(const char *string, const char *set, _Bool inside)
{
    size_t length = 0;
    may_read_all(string);
    length_of(set);
    while (string[length] && (find(set, string[length]) != 0) == inside)
        length++;
    return length;
}

size_t strspn(const char *string, const char *set) { return span(string, set, 1); }
size_t strcspn(const char *string, const char *set) { return span(string, set, 0); }

char *strpbrk(const char *string, const char *set)
{
    string += span(string, set, 0);
    return *string ? (char *)string : 0;
}

char *strtok_r(char *string, const char *separators, char **rest)
{
    if (!string)
        string = *rest;
    string += span(string, separators, 1);
    char *end = string + span(string, separators, 0);
    *rest = *end ? end + 1 : end;
    if (*end)
        *end = 0;
    return end == string ? 0 : string;
}

char *strsep(char **rest, const char *separators)
{
    char *string = *rest;
    if (!string)
        return 0;
    char *end = string + span(string, separators, 0);
    *rest = *end ? end + 1 : 0;
    if (*end)
        *end = 0;
    return string;
}

char *strtok(char *string, const char *separators)
{
    static char *rest;
    return strtok_r(string, separators, &rest);
}
