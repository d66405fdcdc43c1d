/* The list of `getaddrinfo` is freed from its head. */

#include <netdb.h>

int main(void)
{
    struct addrinfo *all, *at;
    if (getaddrinfo("a", 0, 0, &all)) //~ memory-leak
        return 0;
    for (at = all; at; at = at->ai_next)
        if (!connect(3, at->ai_addr, at->ai_addrlen))
            break;
    freeaddrinfo(«at¦all»);
}
