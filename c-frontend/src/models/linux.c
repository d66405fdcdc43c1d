/* Functions that fill in records, whose layouts here are those of GNU/Linux. */

enum { NAME_MAX = 255, INTERFACE_NAME_SIZE = 16, AF_INET = 2, AF_INET6 = 10, AF_PACKET = 17 };

/* Directories */

struct dirent {
    long d_ino, d_off;
    unsigned short d_reclen;
    unsigned char d_type;
    char d_name[NAME_MAX + 1];
};

struct dirent64 {
    long long d_ino, d_off;
    unsigned short d_reclen;
    unsigned char d_type;
    char d_name[NAME_MAX + 1];
};

/* A directory is its latest entry, which goes when it is closed. */
typedef struct dirent DIR;

static DIR *open_directory(void)
{
    if (__shapecheck_fails())
        return null_failure();
    return __shapecheck_acquire(DIRECTORY, sizeof(struct dirent64));
}

DIR *opendir(const char *path)
{
    length_of(path);
    return open_directory();
}

DIR *fdopendir(int descriptor) { return open_directory(); }

int closedir(DIR *directory)
{
    if (!directory)
        return failure();
    __shapecheck_release(DIRECTORY, directory);
    return success_or_failure();
}

int dirfd(DIR *directory)
{
    (void)*(const volatile char *)directory;
    return __shapecheck_unknown();
}

/* What is read a second time would be the same. */
void rewinddir(DIR *directory)
{
    dirfd(directory);
    __shapecheck_approximate();
    __shapecheck_transfer();
}

static void *next_entry(DIR *directory, char *name)
{
    __shapecheck_fill(directory, __shapecheck_unknown(), sizeof(struct dirent64));
    if (!__shapecheck_repeat())
        return __shapecheck_fails() ? null_failure() : 0;
    if (__shapecheck_is_proof())
        name[NAME_MAX] = 0;
    else
        put_any_text(name, 1 + any_up_to(NAME_MAX - 1));
    return directory;
}

void *readdir(DIR *directory) { return next_entry(directory, directory->d_name); }
void *readdir64(DIR *directory) { return next_entry(directory, ((struct dirent64 *)directory)->d_name); }

/* Addresses */

struct sockaddr {
    unsigned short sa_family;
    char sa_data[];
};

static struct sockaddr *any_address(enum resource kind, int family, size_t size)
{
    struct sockaddr *address =
        kind == INTERFACES ? __shapecheck_acquire(INTERFACES, size) : __shapecheck_acquire(ADDRESS_INFO, size);
    address->sa_family = family;
    put_any_bytes(address->sa_data, size - sizeof *address, -1);
    return address;
}

struct addrinfo {
    int ai_flags, ai_family, ai_socktype, ai_protocol;
    unsigned ai_addrlen;
    struct sockaddr *ai_addr;
    char *ai_canonname;
    struct addrinfo *ai_next;
};

enum { AI_CANONNAME = 2, EAI_NONAME = -2, IPV4_ADDRESS_SIZE = 16, IPV6_ADDRESS_SIZE = 28 };

static struct addrinfo *any_address_info(int family, int type, struct addrinfo *next)
{
    struct addrinfo *info = __shapecheck_acquire(ADDRESS_INFO, sizeof *info);
    *info = (struct addrinfo){ .ai_flags = __shapecheck_unknown(), .ai_next = next };
    info->ai_socktype = type ? type : __shapecheck_unknown();
    info->ai_protocol = __shapecheck_unknown();
    if (family == AF_INET6 || (family != AF_INET && __shapecheck_repeat())) {
        info->ai_family = AF_INET6, info->ai_addrlen = IPV6_ADDRESS_SIZE;
        info->ai_addr = any_address(ADDRESS_INFO, AF_INET6, IPV6_ADDRESS_SIZE);
    } else {
        info->ai_family = AF_INET, info->ai_addrlen = IPV4_ADDRESS_SIZE;
        info->ai_addr = any_address(ADDRESS_INFO, AF_INET, IPV4_ADDRESS_SIZE);
    }
    return info;
}

int getaddrinfo(const char *host, const char *service, const struct addrinfo *hints, struct addrinfo **result)
{
    if (host)
        length_of(host);
    if (service)
        length_of(service);
    int family = hints ? hints->ai_family : 0, type = hints ? hints->ai_socktype : 0;
    _Bool wants_name = hints && hints->ai_flags & AI_CANONNAME;
    if ((!host && !service) || __shapecheck_fails()) {
        failure();
        return __shapecheck_is_proof() ? -1 - (int)any_up_to(LONGEST_TEXT) : EAI_NONAME;
    }
    struct addrinfo *first = 0;
    do
        first = any_address_info(family, type, first);
    while (__shapecheck_repeat());
    if (wants_name) {
        size_t length = 1 + any_up_to(NAME_MAX * 4);
        first->ai_canonname = __shapecheck_acquire(ADDRESS_INFO, length + 1);
        put_any_text(first->ai_canonname, length);
    }
    *result = first;
    return 0;
}

void freeaddrinfo(struct addrinfo *info)
{
    while (info) {
        struct addrinfo *next = info->ai_next;
        char *name = info->ai_canonname;
        void *address = info->ai_addr;
        __shapecheck_release(ADDRESS_INFO, info);
        __shapecheck_release(ADDRESS_INFO, address);
        if (name)
            __shapecheck_release(ADDRESS_INFO, name);
        info = next;
    }
}

const char *gai_strerror(int status) { return some_message("Name or service not known"); }

struct ifaddrs {
    struct ifaddrs *ifa_next;
    char *ifa_name;
    unsigned ifa_flags;
    struct sockaddr *ifa_addr, *ifa_netmask, *ifa_dstaddr;
    void *ifa_data;
};

enum { STATISTICS_SIZE = 96 };

/* Every family has room for the largest address. */
static struct sockaddr *interface_address(int family)
{
    return __shapecheck_repeat() ? any_address(INTERFACES, family, IPV6_ADDRESS_SIZE) : 0;
}

/* An interface such as a tunnel has no address. */
static struct ifaddrs *any_interface(struct ifaddrs *next)
{
    struct ifaddrs *interface = __shapecheck_acquire(INTERFACES, sizeof *interface);
    *interface = (struct ifaddrs){ .ifa_next = next, .ifa_flags = __shapecheck_unknown() };
    interface->ifa_name = __shapecheck_acquire(INTERFACES, INTERFACE_NAME_SIZE);
    int family = __shapecheck_input();
    if (__shapecheck_is_proof()) {
        put_any_text(interface->ifa_name, INTERFACE_NAME_SIZE - 1);
        interface->ifa_netmask = interface_address(__shapecheck_unknown());
        interface->ifa_dstaddr = interface_address(__shapecheck_unknown());
        if (__shapecheck_repeat())
            interface->ifa_data = any_address(INTERFACES, family, STATISTICS_SIZE);
        interface->ifa_addr = interface_address(family);
        return interface;
    }
    copy_string(interface->ifa_name, "eth0", 4);
    family = family % 3 == 0 ? AF_INET : family % 3 == 1 ? AF_INET6 : AF_PACKET;
    interface->ifa_addr = interface_address(family);
    if (interface->ifa_addr && family != AF_PACKET) {
        interface->ifa_netmask = any_address(INTERFACES, family, IPV6_ADDRESS_SIZE);
        interface->ifa_dstaddr = interface_address(family);
    }
    return interface;
}

int getifaddrs(struct ifaddrs **result)
{
    *result = 0;
    if (__shapecheck_fails()) {
        /* glibc leaves null, but nothing is promised. */
        if (__shapecheck_is_proof())
            __shapecheck_forget(result, sizeof *result);
        return failure();
    }
    /* A real system has at least its loopback interface, though none is promised. */
    struct ifaddrs *first = __shapecheck_is_proof() ? 0 : any_interface(0);
    while (__shapecheck_repeat())
        first = any_interface(first);
    *result = first;
    return 0;
}

static void release_part(void *part)
{
    if (part)
        __shapecheck_release(INTERFACES, part);
}

void freeifaddrs(struct ifaddrs *interface)
{
    while (interface) {
        struct ifaddrs parts = *interface;
        release_part(interface);
        release_part(parts.ifa_name);
        release_part(parts.ifa_addr);
        release_part(parts.ifa_netmask);
        release_part(parts.ifa_dstaddr);
        release_part(parts.ifa_data);
        interface = parts.ifa_next;
    }
}

unsigned short htons(unsigned short value) { return __builtin_bswap16(value); }
unsigned short ntohs(unsigned short value) { return __builtin_bswap16(value); }
unsigned htonl(unsigned value) { return __builtin_bswap32(value); }
unsigned ntohl(unsigned value) { return __builtin_bswap32(value); }

/* Locks */

enum { MUTEX_SIZE = sizeof(void *) == 8 ? 40 : 24 };

/* No thread can be started, so a lock only has to exist and be initialised. */
static int use_lock(void *lock)
{
    __shapecheck_touch(lock, MUTEX_SIZE);
    __shapecheck_assert_init(*(const int *)lock);
    __shapecheck_assumption("no two threads use one `pthread_mutex_t`");
    return 0;
}

int pthread_mutex_init(void *lock, const void *attributes)
{
    if (attributes)
        __shapecheck_assert_init(*(const int *)attributes);
    __shapecheck_fill(lock, 0, MUTEX_SIZE);
    return use_lock(lock);
}

int pthread_mutex_destroy(void *lock) { return use_lock(lock); }
int pthread_mutex_lock(void *lock) { return use_lock(lock); }
int pthread_mutex_unlock(void *lock) { return use_lock(lock); }

/* Time */

struct tm {
    int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
    long tm_gmtoff;
    const char *tm_zone;
};

static int unknown_within(int first, int last)
{
    int value = __shapecheck_unknown();
    if (__shapecheck_is_proof())
        __shapecheck_assume(within(value, first, last));
    return value;
}

struct tm *gmtime_r(const long *time, struct tm *result)
{
    __shapecheck_assert_init(*time);
    /* Only a year that is out of range fails. */
    if (__shapecheck_is_proof() && __shapecheck_fails())
        return null_failure();
    __shapecheck_fill(result, __shapecheck_unknown(), sizeof *result);
    result->tm_sec = unknown_within(0, 60);
    result->tm_min = unknown_within(0, 59);
    result->tm_hour = unknown_within(0, 23);
    result->tm_mday = unknown_within(1, 31);
    result->tm_mon = unknown_within(0, 11);
    result->tm_wday = unknown_within(0, 6);
    result->tm_yday = unknown_within(0, 365);
    result->tm_zone = some_message("UTC");
    return result;
}

struct tm *localtime_r(const long *time, struct tm *result) __attribute__((alias("gmtime_r")));

/* Seconds, and their millionths or billionths. */
static int read_clock(long *time)
{
    time[0] = __shapecheck_unknown_wide();
    time[1] = __shapecheck_unknown_wide();
    return 0;
}

int gettimeofday(long *time, void *zone)
{
    if (zone)
        __shapecheck_fill(zone, __shapecheck_unknown(), 2 * sizeof(int));
    return time ? read_clock(time) : 0;
}

int clock_gettime(int clock, long *time)
{
    /* Only an unknown clock fails, and the first two are always there. */
    if (clock != 0 && clock != 1 && __shapecheck_is_proof() && __shapecheck_fails())
        return failure();
    return read_clock(time);
}
