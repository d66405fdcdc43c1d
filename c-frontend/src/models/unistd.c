/* File descriptors and paths. A descriptor is just a number: one that is never closed is no leak. */

enum { PATH_MAX = 4096, GRND_RANDOM = 2 };

/* For runs: a bit for each descriptor from 3 on that is open. */
static unsigned long long open_descriptors;

/* It is the lowest that is free. */
static int new_descriptor(void)
{
    if (__shapecheck_fails())
        return failure();
    if (__shapecheck_is_proof())
        return any_up_to(0x7fffffff);
    if (!~open_descriptors)
        return failure();
    int index = __builtin_ctzll(~open_descriptors);
    open_descriptors |= 1ull << index;
    return 3 + index;
}

int open(const char *path, int flags, ...)
{
    length_of(path);
    return new_descriptor();
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));

int socket(int domain, int type, int protocol) { return new_descriptor(); }
int dup(int descriptor) { return new_descriptor(); }

int close(int descriptor)
{
    if (!__shapecheck_is_proof() && within(descriptor, 3, 66))
        open_descriptors &= ~(1ull << (descriptor - 3));
    return success_or_failure();
}

int fsync(int descriptor) { return success_or_failure(); }
int isatty(int descriptor) { return __shapecheck_transfer(); }

static long long seek(void)
{
    __shapecheck_approximate();
    failure();
    return __shapecheck_unknown_wide();
}

long lseek(int descriptor, long offset, int from) { return seek(); }
long long lseek64(int descriptor, long long offset, int from) { return seek(); }

static ssize_t take(void *to, size_t room)
{
    if (__shapecheck_fails())
        return failure();
    size_t length = __shapecheck_repeat() ? any_up_to(room) : 0;
    put_any_bytes(to, length, -1);
    return length;
}

static ssize_t give(const void *from, size_t length)
{
    __shapecheck_touch(from, length);
    if (__shapecheck_fails())
        return failure();
    if (__shapecheck_is_proof())
        return any_up_to(length);
    return length > 1 && __shapecheck_fails() ? 1 + any_up_to(length - 1) : length;
}

ssize_t read(int descriptor, void *to, size_t room) { return take(to, room); }
ssize_t pread(int descriptor, void *to, size_t room, long offset) { return take(to, room); }
ssize_t pread64(int descriptor, void *to, size_t room, long long offset) { return take(to, room); }

ssize_t getrandom(void *to, size_t room, unsigned flags)
{
    if (__shapecheck_fails())
        return failure();
    /* Only a long request may be cut short, or one to the blocking source of an old kernel. */
    size_t sure = __shapecheck_is_proof() && flags & GRND_RANDOM ? 1 : 256;
    size_t length = room > sure && __shapecheck_fails() ? 1 + any_up_to(room - 1) : room;
    put_any_bytes(to, length, -1);
    return length;
}

ssize_t write(int descriptor, const void *from, size_t length) { return give(from, length); }
ssize_t pwrite(int descriptor, const void *from, size_t length, long offset) { return give(from, length); }
ssize_t pwrite64(int descriptor, const void *from, size_t length, long long offset) { return give(from, length); }
ssize_t send(int descriptor, const void *from, size_t length, int flags) { return give(from, length); }

ssize_t recv(int descriptor, void *to, size_t room, int flags)
{
    if (flags)
        __shapecheck_unsupported("the flags of `recv` are not modelled");
    return take(to, room);
}

int connect(int descriptor, const void *address, unsigned length)
{
    __shapecheck_touch(address, length);
    return success_or_failure();
}

int bind(int descriptor, const void *address, unsigned length) __attribute__((alias("connect")));

static int act_on(const char *path)
{
    length_of(path);
    return success_or_failure();
}

int access(const char *path, int mode) { return act_on(path); }
int chdir(const char *path) { return act_on(path); }
int mkdir(const char *path, unsigned mode) { return act_on(path); }
int rmdir(const char *path) { return act_on(path); }
int unlink(const char *path) { return act_on(path); }
int remove(const char *path) { return act_on(path); }

int rename(const char *from, const char *to)
{
    length_of(from);
    return act_on(to);
}

/* An absolute path of fewer than `room` bytes. With no buffer, it goes in a new block of `size` bytes
   or, if that is 0, of just enough. */
static char *any_path(char *buffer, size_t room, size_t size)
{
    if (room < 2)
        return null_failure();
    if (__shapecheck_fails()) {
        /* What a failure leaves in the buffer is undefined. */
        if (__shapecheck_is_proof() && buffer)
            __shapecheck_forget(buffer, room);
        return null_failure();
    }
    size_t length = 1 + any_up_to(room - 2);
    if (!buffer && !(buffer = malloc(size ? size : length + 1)))
        return 0;
    put_any_text(buffer, length);
    if (!__shapecheck_is_proof())
        buffer[0] = '/';
    return buffer;
}

char *realpath(const char *path, char *buffer)
{
    if (!path) {
        __shapecheck_set_errno(EINVAL);
        return 0;
    }
    size_t length = length_of(path);
    char *resolved = any_path(buffer, PATH_MAX, 0);
    /* glibc asks `readlink` about each name, and keeps its error for one that is no link. */
    if (!__shapecheck_is_proof() && resolved && length && !find("/.", path[length - 1]))
        __shapecheck_set_errno(EINVAL);
    return resolved;
}

char *getcwd(char *buffer, size_t size)
{
    return any_path(buffer, buffer || size ? size : LONGEST_TEXT, size);
}

ssize_t readlink(const char *path, char *to, size_t room)
{
    length_of(path);
    if (!room || __shapecheck_fails())
        return failure();
    size_t length = 1 + any_up_to(room - 1);
    put_any_bytes(to, length, 0);
    return length;
}
