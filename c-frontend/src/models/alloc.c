/* The allocator. */

enum { MALLOC_ALIGN = 2 * sizeof(void *) };

/* No block is larger than half of the address space. */
static _Bool is_too_large(size_t size) { return size > (size_t)-1 / 2; }

static void *no_memory(void)
{
    __shapecheck_set_errno(ENOMEM);
    return 0;
}

void *malloc(size_t size)
{
    if (__shapecheck_allocation_fails(is_too_large(size)))
        return no_memory();
    return __shapecheck_malloc(size, MALLOC_ALIGN);
}

void *calloc(size_t count, size_t size)
{
    size_t total;
    _Bool overflows = __builtin_mul_overflow(count, size, &total);
    if (__shapecheck_allocation_fails(overflows || is_too_large(total)))
        return no_memory();
    return __shapecheck_malloc_zeroed(total, MALLOC_ALIGN);
}

void free(void *block)
{
    if (block)
        __shapecheck_free(block);
}

static void *moved(void *block, size_t size, size_t kept)
{
    void *copy = __shapecheck_malloc(size, MALLOC_ALIGN);
    __shapecheck_copy(copy, block, kept);
    __shapecheck_free(block);
    return copy;
}

/* The old pointer may not be used even if the block stays, so it always moves. */
void *realloc(void *block, size_t size)
{
    if (!block)
        return malloc(size);
    size_t old_size = __shapecheck_block_size(block);
    if (size == 0) {
        __shapecheck_assumption("`realloc` to a size of zero frees the block and returns null, as in glibc");
        __shapecheck_free(block);
        return 0;
    }
    if (__shapecheck_allocation_fails(is_too_large(size)))
        return no_memory();
    size_t kept = old_size < size ? old_size : size;
    block = moved(block, size, kept);
    /* A block that is made after the first is freed may have its address, as one that stays does. */
    return __shapecheck_is_proof() ? moved(block, size, kept) : block;
}

void *reallocarray(void *block, size_t count, size_t size)
{
    size_t total;
    if (!__builtin_mul_overflow(count, size, &total))
        return realloc(block, total);
    return no_memory();
}

static _Bool is_power_of_two(size_t value) { return value != 0 && (value & (value - 1)) == 0; }

void *aligned_alloc(size_t align, size_t size)
{
    if (!is_power_of_two(align))
        __shapecheck_unsupported("`aligned_alloc` is given an alignment that is no power of two");
    if (__shapecheck_allocation_fails(is_too_large(size)))
        return no_memory();
    return __shapecheck_malloc(size, align);
}

int posix_memalign(void **result, size_t align, size_t size)
{
    if (!is_power_of_two(align) || align < sizeof(void *))
        return EINVAL;
    if (__shapecheck_allocation_fails(is_too_large(size)))
        return ENOMEM;
    if (__shapecheck_is_proof() && size == 0 && __shapecheck_fails()) {
        *result = 0;
        return 0;
    }
    *result = __shapecheck_malloc(size, align);
    return 0;
}
