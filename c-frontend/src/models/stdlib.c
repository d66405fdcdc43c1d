/* Sorting, parsing numbers, and the environment. */

typedef int comparison(const void *, const void *);

void qsort(void *items, size_t count, size_t size, comparison *compare)
{
    __shapecheck_assumption("`qsort` compares and moves elements as an insertion sort does");
    if (count < 2)
        return;
    __shapecheck_touch(items, count * size);
    char *held = __builtin_alloca(size);
    for (size_t sorted = 1; sorted < count; sorted++) {
        for (size_t at = sorted; at > 0; at--) {
            char *right = (char *)items + at * size, *left = right - size;
            if (compare(left, right) <= 0)
                break;
            __shapecheck_copy(held, left, size);
            __shapecheck_copy(left, right, size);
            __shapecheck_copy(right, held, size);
        }
    }
}

void *bsearch(const void *key, const void *items, size_t count, size_t size, comparison *compare)
{
    for (size_t low = 0; low < count;) {
        size_t middle = __shapecheck_is_proof() ? low + any_up_to(count - low - 1) : (low + count) / 2;
        char *item = (char *)items + middle * size;
        int order = compare(key, item);
        if (order == 0)
            return item;
        if (order < 0)
            count = middle;
        else
            low = middle + 1;
    }
    return 0;
}

static int digit_value(char byte)
{
    return within(byte, '0', '9') ? byte - '0' : is_alpha(byte) ? lower(byte) - 'a' + 10 : 36;
}

/* A number ends at the latest where the string does. */
static void end_anywhere(const char *string, char **end)
{
    size_t length = length_of(string);
    if (end)
        *end = (char *)string + any_up_to(length);
    failure();
}

/* The magnitude is at most `most`, or one more for a negative number of a signed type. */
static unsigned long long parse_integer(const char *string, char **end, int base,
                                        unsigned long long most, _Bool is_signed)
{
    /* glibc then leaves `*end` as it was. */
    if (base < 0 || base == 1 || base > 36) {
        __shapecheck_set_errno(EINVAL);
        return 0;
    }
    if (__shapecheck_is_proof()) {
        end_anywhere(string, end);
        return __shapecheck_unknown_wide();
    }
    const char *at = string;
    while (is_space(*at))
        at++;
    _Bool is_negative = *at == '-', overflows = 0;
    if (is_negative || *at == '+')
        at++;
    if ((base == 0 || base == 16) && *at == '0' && lower(at[1]) == 'x' && digit_value(at[2]) < 16)
        at += 2, base = 16;
    if (base == 0)
        base = *at == '0' ? 8 : 10;
    most += is_signed && is_negative;
    unsigned long long value = 0;
    const char *first = at;
    for (int digit; (digit = digit_value(*at)) < base; at++) {
        overflows |= value > (most - digit) / base;
        value = value * base + digit;
    }
    if (end)
        *end = (char *)(at == first ? string : at);
    if (!overflows)
        return is_negative ? -value : value;
    __shapecheck_set_errno(ERANGE);
    return is_signed && is_negative ? -most : most;
}

long strtol(const char *s, char **end, int base) { return parse_integer(s, end, base, -1UL / 2, 1); }
long long strtoll(const char *s, char **end, int base) { return parse_integer(s, end, base, -1ULL / 2, 1); }
unsigned long strtoul(const char *s, char **end, int base) { return parse_integer(s, end, base, -1UL, 0); }
unsigned long long strtoull(const char *s, char **end, int base) { return parse_integer(s, end, base, -1ULL, 0); }

/* Out of range the result is undefined, and glibc's is that of `strtol`. */
static long long decimal(const char *string, unsigned long long most, unsigned long long most_parsed)
{
    if (!__shapecheck_is_proof())
        return parse_integer(string, 0, 10, most_parsed, 1);
    may_read_all(string);
    while (is_space(*string))
        string++;
    _Bool is_negative = *string == '-';
    if (is_negative || *string == '+')
        string++;
    unsigned long long value = 0;
    for (; within(*string, '0', '9'); string++) {
        if (value >= most / 10) {
            failure();
            return __shapecheck_unknown_wide();
        }
        value = value * 10 + (*string - '0');
    }
    return is_negative ? -value : value;
}

int atoi(const char *string) { return decimal(string, -1U / 2, -1UL / 2); }
long atol(const char *string) { return decimal(string, -1UL / 2, -1UL / 2); }
long long atoll(const char *string) { return decimal(string, -1ULL / 2, -1ULL / 2); }

/* These also take `0b`, so a run stops being exact where that may matter. */
static int binary_too(int base)
{
    if (base == 0 || base == 2)
        __shapecheck_approximate();
    return base;
}

long __isoc23_strtol(const char *s, char **end, int base) { return strtol(s, end, binary_too(base)); }
long long __isoc23_strtoll(const char *s, char **end, int base) { return strtoll(s, end, binary_too(base)); }
unsigned long __isoc23_strtoul(const char *s, char **end, int base) { return strtoul(s, end, binary_too(base)); }
unsigned long long __isoc23_strtoull(const char *s, char **end, int base) { return strtoull(s, end, binary_too(base)); }

double strtod(const char *string, char **end)
{
    if (end)
        __shapecheck_approximate();
    end_anywhere(string, end);
    return __shapecheck_unknown();
}

float strtof(const char *string, char **end) { return strtod(string, end); }
double atof(const char *string) { return strtod(string, 0); }

/* Every system has lasting texts for the first numbers, and glibc has none beyond the second. */
enum { LAST_COMMON_ERROR = 34, LAST_ERROR = 133 };

/* The text for any other number may be freed by the next such call. */
char *strerror(int number)
{
    static char *latest;
    if (__shapecheck_is_proof()) {
        if (within(number, 0, LAST_COMMON_ERROR))
            return any_kept_text();
    } else if (!__shapecheck_repeat() || within(number, 0, LAST_ERROR)) {
        /* Some runs leave the number unread, since a branch on an unknown one confirms nothing. */
        return "Unknown error";
    }
    if (latest)
        __shapecheck_discard(latest);
    if (__shapecheck_is_proof())
        return latest = any_kept_text();
    latest = __shapecheck_permanent(sizeof "Unknown error");
    return __shapecheck_copy(latest, "Unknown error", sizeof "Unknown error");
}

static char *any_variable(void) { return __shapecheck_repeat() ? any_kept_text() : 0; }

/* Two answers for one variable must agree, and a name that is computed may be any other. */
static _Bool has_asked, has_computed_name;

char *getenv(const char *name)
{
    length_of(name);
    if (!__shapecheck_is_proof()) {
        if (has_asked)
            __shapecheck_approximate();
        has_asked = has_computed_name = 1;
    }
    return any_variable();
}

struct variable {
    size_t is_known;
    char *value;
};

/* `getenv` of a string literal. */
char *__shapecheck_named_variable(struct variable *variable)
{
    if (!variable->is_known) {
        if (!__shapecheck_is_proof()) {
            if (has_computed_name)
                __shapecheck_approximate();
            has_asked = 1;
        }
        *variable = (struct variable){ 1, any_variable() };
    }
    return variable->value;
}
