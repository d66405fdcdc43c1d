#include <stdlib.h>
#include <string.h>

void rust_release(int *);

char *c_name(void)
{
    return strdup("name");
}

void c_consume(int *value)
{
    «free¦rust_release»(value); //~ mismatched-free
}

int c_make(int **out)
{
    return (*out = calloc(1, sizeof **out)) ? 0 : -1;
}

int c_maybe(int flag, int *out)
{
    if (flag)
        *out = 1;
    return flag;
}

struct watcher {
    const char *name;
};

struct watcher *c_watch(const char *name)
{
    struct watcher *it = malloc(sizeof *it);
    if (!it)
        abort();
    it->name = name;
    return it;
}

int c_poll(struct watcher *it)
{
    return *it->name; //~ use-after-free
}

void c_call(void (*visit)(void))
{
    visit();
}

int c_first(const char *text)
{
    return *text;
}

void c_each(int count, void (*visit)(void *, int), void *data)
{
    for (int index = 0; index < count; index++)
        visit(data, index);
}
