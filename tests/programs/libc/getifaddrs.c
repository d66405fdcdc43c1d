/* An interface may have no address. */

#include <ifaddrs.h>

int main(void)
{
    struct ifaddrs *all;
    int count = 0;
    if (getifaddrs(&all))
        return 0;
    for (struct ifaddrs *at = all; at; at = at->ifa_next)
        if («¦at->ifa_addr && »at->ifa_addr->sa_family == AF_INET) //~ null-deref
            count = 1;
    freeifaddrs(all);
}
