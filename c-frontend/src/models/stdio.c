/* Formatting, and output to streams. */

/* The buffer is one that `setvbuf` was given. A program that never calls that leaves it unset. */
typedef struct {
    char unused;
    char *buffer;
    size_t size;
} FILE;

static const FILE streams[3];
const FILE *stdin = &streams[0], *stdout = &streams[1], *stderr = &streams[2];
const FILE *__stdinp = &streams[0], *__stdoutp = &streams[1], *__stderrp = &streams[2];

/* Any transfer may fail, so its result is not modelled. */
int __shapecheck_transfer(void)
{
    __shapecheck_set_errno(__shapecheck_unknown());
    return __shapecheck_unknown();
}

void __shapecheck_use_stream(const FILE *stream)
{
    (void)*(const volatile char *)stream;
    if (__shapecheck_is_called("setvbuf") && stream->buffer)
        __shapecheck_fill(stream->buffer, __shapecheck_unknown(), stream->size);
}

void __shapecheck_read_string(const char *string) { length_of(string); }

/* Formatted text goes to `text` while there is room, and is counted regardless. */
struct sink {
    char *text;
    size_t room, length;
};

static void put(struct sink *sink, char byte)
{
    if (sink->length < sink->room)
        sink->text[sink->length] = byte;
    sink->length++;
}

static void pad(struct sink *sink, char byte, long count)
{
    for (; count > 0; count--)
        put(sink, byte);
}

struct directive {
    _Bool left, zero;
    char sign;
    long width, precision;
};

static void put_field(struct sink *sink, const struct directive *directive, char sign, long zeros,
                      const char *text, long length)
{
    long spaces = directive->width - length - zeros - (sign != 0);
    if (!directive->left)
        pad(sink, ' ', spaces);
    if (sign)
        put(sink, sign);
    pad(sink, '0', zeros);
    for (long at = 0; at < length; at++)
        put(sink, text[at]);
    if (directive->left)
        pad(sink, ' ', spaces);
}

/* For a proof: so many bytes that are not zero, as far as there is room. */
static void put_any_text_of(struct sink *sink, size_t count)
{
    unsigned char byte = __shapecheck_unknown();
    __shapecheck_assume(byte != 0);
    if (sink->length < sink->room) {
        size_t room = sink->room - sink->length;
        __shapecheck_fill(sink->text + sink->length, byte, count < room ? count : room);
    }
    sink->length += count;
}

/* A proof knows only how many digits there may be, which spares it a loop over them. */
static void put_any_number(struct sink *sink, const struct directive *directive, char sign,
                           unsigned long long value, unsigned base)
{
    size_t most = value < base * base * base ? 3
                : value <= 0xffffffff ? (base == 8 ? 11 : base == 10 ? 10 : 8)
                : base == 8 ? 22 : base == 10 ? 20 : 16;
    if (directive->precision > (long)most)
        most = directive->precision;
    most += sign != 0;
    if ((size_t)directive->width > most)
        most = directive->width;
    size_t count = any_up_to(most);
    __shapecheck_assume(count >= (size_t)directive->width);
    __shapecheck_assume(count > 0 || directive->precision == 0);
    put_any_text_of(sink, count);
}

static void put_number(struct sink *sink, const struct directive *directive, char sign,
                       unsigned long long value, char conversion)
{
    unsigned base = conversion == 'o' ? 8 : lower(conversion) == 'x' ? 16 : 10;
    if (__shapecheck_is_proof()) {
        put_any_number(sink, directive, sign, value, base);
        return;
    }
    char digits[22];
    long length = 0;
    for (; value; value /= base) {
        int digit = value % base;
        digits[sizeof digits - ++length] = digit + (digit < 10 ? '0' : conversion - 'x' + 'a' - 10);
    }
    long least = directive->precision;
    if (least < 0)
        least = directive->zero && !directive->left ? directive->width - (sign != 0) : 1;
    if (least < 1 && directive->precision < 0)
        least = 1;
    long zeros = least > length ? least - length : 0;
    put_field(sink, directive, sign, zeros, digits + sizeof digits - length, length);
}

/* With no sink, only the arguments are read. */
static void format(struct sink *sink, const char *at, va_list arguments)
{
    for (; *at; at++) {
        if (*at != '%' || *++at == '%') {
            if (sink)
                put(sink, *at);
            continue;
        }
        struct directive directive = { .precision = -1 };
        for (; *at && find("-0+ #", *at); at++) {
            directive.left |= *at == '-';
            directive.zero |= *at == '0';
            if (*at == '+' || (*at == ' ' && !directive.sign))
                directive.sign = *at;
            if (*at == '#' && sink)
                __shapecheck_unsupported("the `#` flag of a format is not modelled");
        }
        if (*at == '*' && at++)
            directive.width = __builtin_va_arg(arguments, int);
        for (; within(*at, '0', '9'); at++)
            directive.width = directive.width * 10 + *at - '0';
        if (directive.width < 0)
            directive.left = 1, directive.width = -directive.width;
        if (*at == '.' && *++at == '*' && at++)
            directive.precision = __builtin_va_arg(arguments, int);
        else if (at[-1] == '.')
            for (directive.precision = 0; within(*at, '0', '9'); at++)
                directive.precision = directive.precision * 10 + *at - '0';

        int size = sizeof(int);
        for (; *at && find("hlzjt", *at); at++)
            size = *at == 'h' ? size / 2
                 : *at == 'j' || at[-1] == 'l' ? 8
                 : *at == 'l' ? sizeof(long) : sizeof(size_t);

        if (*at && find("diuoxX", *at)) {
            unsigned long long value = size == 8 ? __builtin_va_arg(arguments, unsigned long long)
                                                 : __builtin_va_arg(arguments, unsigned);
            __shapecheck_assert_init(value);
            if (!sink)
                continue;
            int unused = 64 - 8 * size;
            long long extended = (long long)(value << unused) >> unused;
            if (*at != 'd' && *at != 'i')
                put_number(sink, &directive, 0, value << unused >> unused, *at);
            else if (extended < 0)
                put_number(sink, &directive, '-', -(unsigned long long)extended, *at);
            else
                put_number(sink, &directive, directive.sign, extended, *at);
        } else if (*at == 's' && at[-1] != 'l') {
            const char *string = __builtin_va_arg(arguments, const char *);
            long length = length_within(string, directive.precision < 0 ? -1 : directive.precision);
            if (!sink)
                continue;
            put_field(sink, &directive, 0, 0, string, length);
            /* The text may not be its own argument, as it is in `sprintf(text, "%s.", text)`. */
            size_t read = length + (directive.precision < 0);
            __shapecheck_assert_apart(sink->text, string, read < sink->room ? read : sink->room);
        } else if (*at == 'c' && at[-1] != 'l') {
            char byte = __builtin_va_arg(arguments, int);
            if (sink)
                put_field(sink, &directive, 0, 0, &byte, 1);
        } else if (*at == 'p' && !sink) {
            __shapecheck_assert_init((size_t)__builtin_va_arg(arguments, void *));
        } else if (*at && find("aefg", lower(*at)) && !sink) {
            __shapecheck_assert_init(__builtin_va_arg(arguments, long long));
        } else {
            __shapecheck_unsupported("a conversion in this format is not modelled");
        }
    }
}

static int format_into(char *text, size_t size, const char *template, va_list arguments)
{
    struct sink sink = { text, size ? size - 1 : 0, 0 };
    format(&sink, template, arguments);
    if (size)
        text[sink.length < sink.room ? sink.length : sink.room] = 0;
    return sink.length > 0x7fffffff ? failure() : (int)sink.length;
}

static int print(const FILE *stream, const char *template, va_list arguments)
{
    __shapecheck_use_stream(stream);
    format(0, template, arguments);
    return __shapecheck_transfer();
}

int vsnprintf(char *text, size_t size, const char *template, va_list arguments)
{
    return format_into(text, size, template, arguments);
}

int vsprintf(char *text, const char *template, va_list arguments)
{
    return format_into(text, (size_t)-1, template, arguments);
}

int vfprintf(FILE *stream, const char *template, va_list arguments)
{
    return print(stream, template, arguments);
}

int vprintf(const char *template, va_list arguments) { return print(&streams[1], template, arguments); }

int snprintf(char *text, size_t size, const char *template, ...)
{
    va_list arguments;
    __builtin_va_start(arguments, template);
    return format_into(text, size, template, arguments);
}

int sprintf(char *text, const char *template, ...)
{
    va_list arguments;
    __builtin_va_start(arguments, template);
    return format_into(text, (size_t)-1, template, arguments);
}

int fprintf(FILE *stream, const char *template, ...)
{
    va_list arguments;
    __builtin_va_start(arguments, template);
    return print(stream, template, arguments);
}

int printf(const char *template, ...)
{
    va_list arguments;
    __builtin_va_start(arguments, template);
    return print(&streams[1], template, arguments);
}

int vasprintf(char **result, const char *template, va_list arguments)
{
    va_list again;
    __builtin_va_copy(again, arguments);
    size_t length;
    if (__shapecheck_is_proof()) {
        format(0, template, arguments);
        length = any_up_to(LONGEST_TEXT);
    } else {
        length = format_into(0, 0, template, arguments);
        if (length == (size_t)-1)
            return -1;
    }
    char *text = malloc(length + 1);
    if (!text) {
        /* A failure leaves the result undefined, though glibc does not touch it. */
        if (__shapecheck_is_proof())
            __shapecheck_forget(result, sizeof *result);
        return -1;
    }
    if (__shapecheck_is_proof())
        put_any_text(text, length);
    else
        format_into(text, length + 1, template, again);
    *result = text;
    return length;
}

int asprintf(char **result, const char *template, ...)
{
    va_list arguments;
    __builtin_va_start(arguments, template);
    return vasprintf(result, template, arguments);
}

int dprintf(int descriptor, const char *template, ...)
{
    va_list arguments;
    __builtin_va_start(arguments, template);
    return print(&streams[1], template, arguments);
}

int puts(const char *string)
{
    length_of(string);
    return __shapecheck_transfer();
}

int fputs(const char *string, FILE *stream)
{
    __shapecheck_use_stream(stream);
    length_of(string);
    return __shapecheck_transfer();
}

void perror(const char *string)
{
    if (string)
        length_of(string);
    __shapecheck_transfer();
}

int putchar(int byte) { return __shapecheck_transfer(); }

int fputc(int byte, FILE *stream)
{
    __shapecheck_use_stream(stream);
    return __shapecheck_transfer();
}

int putc(int byte, FILE *stream) { return fputc(byte, stream); }

size_t fwrite(const void *items, size_t size, size_t count, FILE *stream)
{
    __shapecheck_use_stream(stream);
    __shapecheck_touch(items, size * count);
    if (!size || !count)
        return 0;
    if (__shapecheck_fails()) {
        __shapecheck_transfer();
        return any_up_to(count - 1);
    }
    return count;
}

int fflush(FILE *stream)
{
    if (stream)
        __shapecheck_use_stream(stream);
    return __shapecheck_transfer();
}
