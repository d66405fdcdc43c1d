/* Nothing says that an unknown hook can fail. This is the faulty twin of
 * `hook_named_by_side_file.c`, without its side file. */

struct hooks {
    void *(*allocate)(void *, unsigned);
    void *data;
};

struct pool {
    struct hooks *hooks;
};

struct pool *pool_new(struct hooks *hooks)
{
    struct pool *pool = hooks->allocate(hooks->data, sizeof *pool);
    pool->hooks = hooks;
    return pool;
}
