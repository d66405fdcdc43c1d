/* Classes of characters, and what depends on them, in the "C" locale. `setlocale` has no model. */

static _Bool within(int value, int first, int last) { return value >= first && value <= last; }
static _Bool is_space(int value) { return value == ' ' || within(value, '\t', '\r'); }
static _Bool is_alpha(int value) { return within(value, 'a', 'z') || within(value, 'A', 'Z'); }
static int lower(int value) { return within(value, 'A', 'Z') ? value + 32 : value; }

/* The real functions index a table with their argument. */
static int character(int value)
{
    if (!within(value, -128, 255))
        __shapecheck_out_of_bounds("a function of <ctype.h> is given a value that is no character");
    return value;
}

/* True is any number but zero. A run has the bit that glibc gives. */
static int truth(_Bool holds, int bit)
{
    if (!holds)
        return 0;
    if (!__shapecheck_is_proof())
        return 1 << bit;
    int any = __shapecheck_unknown();
    __shapecheck_assume(any != 0);
    return any;
}

static _Bool is_alnum(int value) { return is_alpha(value) || within(value, '0', '9'); }

int isblank(int value) { return truth(character(value) == ' ' || value == '\t', 0); }
int iscntrl(int value) { return truth(within(character(value), 0, 31) || value == 127, 1); }
int ispunct(int value) { return truth(within(character(value), '!', '~') && !is_alnum(value), 2); }
int isalnum(int value) { return truth(is_alnum(character(value)), 3); }
int isupper(int value) { return truth(within(character(value), 'A', 'Z'), 8); }
int islower(int value) { return truth(within(character(value), 'a', 'z'), 9); }
int isalpha(int value) { return truth(is_alpha(character(value)), 10); }
int isdigit(int value) { return truth(within(character(value), '0', '9'), 11); }
int isxdigit(int value) { return truth(within(character(value), '0', '9') || within(lower(value), 'a', 'f'), 12); }
int isspace(int value) { return truth(is_space(character(value)), 13); }
int isprint(int value) { return truth(within(character(value), ' ', '~'), 14); }
int isgraph(int value) { return truth(within(character(value), '!', '~'), 15); }

/* Only EOF and an `unsigned char` have a specified result. glibc takes a negative `char` for its byte. */
static int with_case(int value, int converted)
{
    if (within(value, -1, 255))
        return converted;
    if (__shapecheck_is_proof())
        return __shapecheck_unknown();
    return within(value, -128, -2) ? value + 256 : value;
}

int tolower(int value) { return with_case(value, lower(value)); }
int toupper(int value) { return with_case(value, within(value, 'a', 'z') ? value - 32 : value); }

int strncasecmp(const char *left, const char *right, size_t limit)
{
    for (size_t at = 0; at < limit; at++)
        if (lower(left[at]) != lower(right[at]) || !left[at])
            return order(lower(left[at]), lower(right[at]));
    return 0;
}

int strcasecmp(const char *left, const char *right)
{
    may_read_all(left);
    may_read_all(right);
    return strncasecmp(left, right, (size_t)-1);
}

int strcoll(const char *left, const char *right) { return strcmp(left, right); }
