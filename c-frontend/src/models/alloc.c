/* The allocator. */

enum { MALLOC_ALIGN = 2 * sizeof(void *) };

/* No block is larger than half of the address space. */
static _Bool cannot_allocate(_Bool is_too_large)
{
    if (__shapecheck_assumes_allocation()) {
        __shapecheck_assume(!is_too_large);
        return 0;
    }
    if (!is_too_large && !__shapecheck_allocation_fails())
        return 0;
    set_errno(ENOMEM);
    return 1;
}

void *malloc(size_t size)
{
    if (cannot_allocate(size > (size_t)-1 / 2))
        return 0;
    return __shapecheck_malloc(size, MALLOC_ALIGN);
}

void *calloc(size_t count, size_t size)
{
    size_t total;
    if (cannot_allocate(__builtin_mul_overflow(count, size, &total) || total > (size_t)-1 / 2))
        return 0;
    return __shapecheck_malloc_zeroed(total, MALLOC_ALIGN);
}

void free(void *block)
{
    if (block)
        __shapecheck_free(block);
}

/* The block always moves. A size of zero frees it, as in glibc. */
void *realloc(void *block, size_t size)
{
    if (!block)
        return malloc(size);
    size_t old_size = __shapecheck_block_size(block);
    if (size == 0) {
        __shapecheck_free(block);
        return 0;
    }
    if (cannot_allocate(size > (size_t)-1 / 2))
        return 0;
    void *moved = __shapecheck_malloc(size, MALLOC_ALIGN);
    __shapecheck_copy(moved, block, old_size < size ? old_size : size);
    __shapecheck_free(block);
    return moved;
}

void *reallocarray(void *block, size_t count, size_t size)
{
    size_t total;
    if (!__builtin_mul_overflow(count, size, &total))
        return realloc(block, total);
    set_errno(ENOMEM);
    return 0;
}

static _Bool is_power_of_two(size_t value) { return value != 0 && (value & (value - 1)) == 0; }

void *aligned_alloc(size_t align, size_t size)
{
    if (!is_power_of_two(align))
        __shapecheck_unsupported("`aligned_alloc` is given an alignment that is no power of two");
    if (cannot_allocate(size > (size_t)-1 / 2))
        return 0;
    return __shapecheck_malloc(size, align);
}

int posix_memalign(void **result, size_t align, size_t size)
{
    if (!is_power_of_two(align) || align < sizeof(void *))
        return EINVAL;
    if (cannot_allocate(size > (size_t)-1 / 2))
        return ENOMEM;
    *result = __shapecheck_malloc(size, align);
    return 0;
}
