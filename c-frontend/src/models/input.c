/* Data from outside the program. A proof covers any; a run makes up some that the world could give. */

enum { LONGEST_TEXT = 0x7ffffffe, LONGEST_IN_A_RUN = 8192, VARIED_BYTES = 128 };

static size_t any_up_to(size_t limit)
{
    size_t count = __shapecheck_input_size();
    if (__shapecheck_is_proof()) {
        __shapecheck_assume(count <= limit);
        return count;
    }
    count %= LONGEST_IN_A_RUN;
    return count < limit ? count : limit;
}

/* In a run, no byte is `unwanted`, unless that is -1. A proof knows only that a block which is
   filled with an unknown byte is initialised, not that its bytes are alike. */
static void put_any_bytes(char *to, size_t length, int unwanted)
{
    if (__shapecheck_is_proof()) {
        __shapecheck_fill(to, __shapecheck_unknown(), length);
        return;
    }
    unsigned char byte = 0;
    size_t at = 0;
    for (; at < length && at < VARIED_BYTES; at++) {
        byte = __shapecheck_input();
        to[at] = byte = byte == unwanted ? byte ^ 'a' : byte;
    }
    __shapecheck_fill(to + at, byte, length - at);
}

static void put_any_text(char *to, size_t length)
{
    put_any_bytes(to, length, 0);
    to[length] = 0;
}

/* A string that the library keeps. */
static char *any_kept_text(void)
{
    size_t length = any_up_to(LONGEST_TEXT);
    char *text = __shapecheck_permanent(length + 1);
    put_any_text(text, length);
    return text;
}

/* A proof covers any text in place of the one that a run gets. */
static char *some_message(const char *example)
{
    return __shapecheck_is_proof() ? any_kept_text() : (char *)example;
}

/* Which error a failure gives is not modelled. */
static int failure(void)
{
    __shapecheck_set_errno(__shapecheck_unknown());
    return -1;
}

static void *null_failure(void)
{
    failure();
    return 0;
}

static int success_or_failure(void)
{
    if (__shapecheck_fails())
        return failure();
    return 0;
}
