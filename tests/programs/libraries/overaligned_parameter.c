/* An inferred precondition gives a pointer the alignment of its type, and no more. */
//@ known-miss: missed: a fault under an inferred precondition is not reported

struct __attribute__((aligned(64))) line {
    char bytes[128];
};

int first_word(struct line *line)
{
    line->bytes[0] = 0;
    return *(int *)(line->bytes + «2¦4»); //~ misaligned
}
