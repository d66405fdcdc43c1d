/* The conversions of the `scanf` family, which `lower/intrinsics/scan.rs` strings together. */

/* The results do not follow from the text, as the real ones do. */
void __shapecheck_scan_text(const char *text)
{
    length_of(text);
    __shapecheck_approximate();
}

void __shapecheck_scan_unknown(void *to, size_t size) { __shapecheck_fill(to, __shapecheck_unknown(), size); }
void __shapecheck_scan_bytes(char *to, size_t width) { put_any_bytes(to, width, -1); }

void __shapecheck_scan_word(char *to, size_t width)
{
    put_any_text(to, 1 + any_up_to((width ? width : LONGEST_TEXT) - 1));
}

void __shapecheck_scan_integer(void *to, size_t size)
{
    if (size == 1)
        *(char *)to = __shapecheck_input();
    else if (size == 2)
        *(short *)to = __shapecheck_input();
    else if (size == 4)
        *(int *)to = __shapecheck_input();
    else
        *(long long *)to = __shapecheck_is_proof() ? __shapecheck_unknown_wide() : __shapecheck_input();
}

static int other_format(void) { __shapecheck_unsupported("this format of `scanf` is not modelled"); }

int scanf(const char *template, ...) { return other_format(); }
int fscanf(FILE *stream, const char *template, ...) { return other_format(); }
int sscanf(const char *text, const char *template, ...) { return other_format(); }

/* glibc's headers rename these. */
int __isoc99_scanf(const char *, ...) __attribute__((alias("scanf")));
int __isoc23_scanf(const char *, ...) __attribute__((alias("scanf")));
int __isoc99_fscanf(FILE *, const char *, ...) __attribute__((alias("fscanf")));
int __isoc23_fscanf(FILE *, const char *, ...) __attribute__((alias("fscanf")));
int __isoc99_sscanf(const char *, const char *, ...) __attribute__((alias("sscanf")));
int __isoc23_sscanf(const char *, const char *, ...) __attribute__((alias("sscanf")));
