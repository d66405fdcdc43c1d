/* What the models are made of. Each of these lowers to a few IR instructions. */

typedef __typeof__(sizeof 0) size_t;
typedef __typeof__((char *)0 - (char *)0) ssize_t;
typedef __builtin_va_list va_list;

/* Blocks. None of these fails. */
void *__shapecheck_malloc(size_t size, size_t align);
void *__shapecheck_malloc_zeroed(size_t size, size_t align);
void __shapecheck_free(void *block);
size_t __shapecheck_block_size(void *block);
/* A block that the program may not free and cannot leak. */
void *__shapecheck_permanent(size_t size);
/* Ends such a block. */
void __shapecheck_discard(void *block);
/* A block that only its own function may free. The kind is a constant, and tells them apart. */
enum resource { STREAM, DIRECTORY, ADDRESS_INFO, INTERFACES, PIPE };
void *__shapecheck_acquire(enum resource kind, size_t size);
void __shapecheck_release(enum resource kind, void *block);

void *__shapecheck_copy(void *to, const void *from, size_t length);
/* The same, but the two ranges may not overlap. */
void *__shapecheck_copy_apart(void *to, const void *from, size_t length);
/* Faults if two ranges, both of which are accessed, overlap. */
void __shapecheck_assert_apart(const void *left, const void *right, size_t length);
void *__shapecheck_fill(void *to, int byte, size_t length);
/* Leaves the bytes uninitialised. */
void __shapecheck_forget(void *at, size_t length);
void __shapecheck_touch(const void *at, size_t length);

/* Choices, each of which a real run could make. Each may only be the condition of a branch. */
_Bool __shapecheck_allocation_fails(_Bool must_fail);
_Bool __shapecheck_fails(void);
_Bool __shapecheck_repeat(void);

/* Lets a model have an exact form for runs, and a simpler one for proofs that covers all it can do. */
_Bool __shapecheck_is_proof(void);

/* Whether the program refers to the function that a string literal names. It is a constant. */
_Bool __shapecheck_is_called(const char *name);

/* Any value. */
int __shapecheck_input(void);
size_t __shapecheck_input_size(void);
/* A value that is not modelled. */
int __shapecheck_unknown(void);
long long __shapecheck_unknown_wide(void);
/* From here on the run may be one that no real execution makes. */
void __shapecheck_approximate(void);

void __shapecheck_assume(_Bool condition);
void __shapecheck_assert_init(long long value);
void __shapecheck_assertion_fails(const char *condition);
void __shapecheck_excuse_leaks(void);
void __shapecheck_halt(void);
/* These take a string literal. */
void __shapecheck_assumption(const char *text);
void __shapecheck_out_of_bounds(const char *message);
void __shapecheck_unsupported(const char *reason);

/* Does nothing if the program never reads errno, which spares the states that differ only there. */
void __shapecheck_set_errno(int value);
