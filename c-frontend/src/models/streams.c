/* Opening, closing and reading streams. A stream holds no data, so any read may give anything. */

static FILE *open_stream(enum resource kind)
{
    if (__shapecheck_fails())
        return null_failure();
    FILE *stream =
        kind == PIPE ? __shapecheck_acquire(PIPE, sizeof *stream) : __shapecheck_acquire(STREAM, sizeof *stream);
    stream->unused = 0;
    if (__shapecheck_is_called("setvbuf"))
        stream->buffer = 0;
    return stream;
}

FILE *fopen(const char *path, const char *mode)
{
    length_of(path);
    length_of(mode);
    return open_stream(STREAM);
}

FILE *popen(const char *command, const char *mode)
{
    length_of(command);
    length_of(mode);
    return open_stream(PIPE);
}

FILE *fdopen(int descriptor, const char *mode)
{
    length_of(mode);
    return open_stream(STREAM);
}

/* Only what the program wrote can be read from it. */
FILE *tmpfile(void)
{
    __shapecheck_approximate();
    return open_stream(STREAM);
}

static _Bool is_standard(FILE *stream)
{
    return stream == &streams[0] || stream == &streams[1] || stream == &streams[2];
}

static void flush_for_closing(FILE *stream)
{
    if (!stream || __shapecheck_is_called("setvbuf"))
        __shapecheck_use_stream(stream);
}

int fclose(FILE *stream)
{
    flush_for_closing(stream);
    if (!is_standard(stream))
        __shapecheck_release(STREAM, stream);
    return success_or_failure();
}

int pclose(FILE *stream)
{
    flush_for_closing(stream);
    __shapecheck_release(PIPE, stream);
    return __shapecheck_transfer();
}

FILE *fopen64(const char *path, const char *mode) __attribute__((alias("fopen")));
FILE *tmpfile64(void) __attribute__((alias("tmpfile")));

static int query(FILE *stream)
{
    __shapecheck_use_stream(stream);
    return __shapecheck_unknown();
}

int feof(FILE *stream) { return query(stream); }
int ferror(FILE *stream) { return query(stream); }
int fileno(FILE *stream) { return query(stream); }
void clearerr(FILE *stream) { query(stream); }
void flockfile(FILE *stream) { query(stream); }
void funlockfile(FILE *stream) { query(stream); }

enum { UNBUFFERED = 2 };

/* Each later use of the stream may write all of the buffer. The flush at exit is not modelled. */
int setvbuf(FILE *stream, char *buffer, int mode, size_t size)
{
    if (buffer && mode != UNBUFFERED) {
        if (is_standard(stream))
            __shapecheck_unsupported("a standard stream with a buffer of the program's is not modelled");
        __shapecheck_assumption("a stream that `setvbuf` gives a buffer is closed before the program ends");
        stream->buffer = buffer;
        stream->size = size;
    }
    return query(stream);
}

void setbuf(FILE *stream, char *buffer)
{
    if (buffer)
        __shapecheck_unsupported("`setbuf` with a buffer of the program's is not modelled");
    query(stream);
}

/* What is read a second time would be the same. */
static int move_back(FILE *stream)
{
    __shapecheck_use_stream(stream);
    __shapecheck_approximate();
    return __shapecheck_transfer();
}

int ungetc(int byte, FILE *stream) { return move_back(stream); }
int fseek(FILE *stream, long offset, int from) { return move_back(stream); }
int fseeko(FILE *stream, long offset, int from) { return move_back(stream); }
int fseeko64(FILE *stream, long long offset, int from) { return move_back(stream); }
void rewind(FILE *stream) { move_back(stream); }

static long long position(FILE *stream)
{
    __shapecheck_use_stream(stream);
    if (__shapecheck_fails())
        return failure();
    long long offset = __shapecheck_unknown_wide();
    return offset < 0 ? 0 : offset;
}

long ftell(FILE *stream) { return position(stream); }
long ftello(FILE *stream) { return position(stream); }
long long ftello64(FILE *stream) { return position(stream); }

static int next_byte(const FILE *stream)
{
    __shapecheck_use_stream(stream);
    if (__shapecheck_repeat())
        return __shapecheck_input() & 255;
    return failure();
}

int getchar(void) { return next_byte(&streams[0]); }
int fgetc(FILE *stream) { return next_byte(stream); }
int getc(FILE *stream) { return next_byte(stream); }
int getc_unlocked(FILE *stream) { return next_byte(stream); }

size_t fread(void *items, size_t size, size_t count, FILE *stream)
{
    __shapecheck_use_stream(stream);
    if (!size || !count)
        return 0;
    if (__shapecheck_repeat()) {
        put_any_bytes(items, size * count, -1);
        return count;
    }
    failure();
    size_t whole = any_up_to(count - 1);
    put_any_bytes(items, size * whole, -1);
    /* The file may end within an item. */
    if (__shapecheck_is_proof() && size > 1 && __shapecheck_fails())
        put_any_bytes((char *)items + size * whole, size, -1);
    return whole;
}

/* A line may hold null bytes. The length is at least 1. */
static void put_any_line(char *to, size_t length, int delimiter, _Bool is_whole)
{
    put_any_bytes(to, length, (unsigned char)delimiter);
    if (!__shapecheck_is_proof() && is_whole)
        to[length - 1] = delimiter;
    to[length] = 0;
}

char *fgets(char *text, int size, FILE *stream)
{
    __shapecheck_use_stream(stream);
    if (size == 1) {
        text[0] = 0;
        return text;
    }
    if (size < 1)
        return null_failure();
    if (!__shapecheck_repeat()) {
        /* An error may come in the middle of a line, which is then left with no terminator. */
        if (__shapecheck_is_proof() && __shapecheck_fails())
            put_any_bytes(text, size - 1, -1);
        return null_failure();
    }
    size_t length = 1 + any_up_to(size - 2);
    put_any_line(text, length, '\n', length < size - 1);
    return text;
}

/* As in glibc, the buffer may be made even if there is nothing to read. How much it has to spare
   differs between systems, so a run leaves plenty. */
ssize_t getdelim(char **line, size_t *capacity, int delimiter, FILE *stream)
{
    __shapecheck_use_stream(stream);
    size_t length = __shapecheck_repeat() ? 1 + any_up_to(LONGEST_TEXT / 2) : 0;
    if (!*line || *capacity <= length) {
        size_t size = length + 1 + (__shapecheck_is_proof() ? any_up_to(LONGEST_TEXT / 2) : 119);
        char *larger = malloc(size);
        if (!larger)
            return -1;
        free(*line);
        *line = larger;
        *capacity = size;
    }
    if (!length)
        return failure();
    put_any_line(*line, length, delimiter, 1);
    return length;
}

ssize_t __getdelim(char **line, size_t *capacity, int delimiter, FILE *stream)
    __attribute__((alias("getdelim")));

ssize_t getline(char **line, size_t *capacity, FILE *stream)
{
    return getdelim(line, capacity, '\n', stream);
}
