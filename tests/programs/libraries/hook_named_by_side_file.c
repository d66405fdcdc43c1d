/* A side file names the allocator behind a hook, which may then fail. */
//@ args: --contracts hook_named_by_side_file.c=auxiliary/pool_contract.c
//@ every-marker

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
    «¦if (pool)»
        pool->hooks = hooks; //~ null-deref
    return pool;
}
