/* A preloaded resolver that asks no one. The name fails-N.test is unknown N times and is then
 * 127.0.0.1; any other name must be an address already. */
#include <dlfcn.h>
#include <netdb.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                struct addrinfo **result)
{
    static atomic_int lookups;
    struct addrinfo numeric = hints ? *hints : (struct addrinfo){.ai_flags = 0};
    numeric.ai_flags |= AI_NUMERICHOST;
    if (name && strncmp(name, "fails-", 6) == 0) {
        /* Newer libcurl asks for each family on its own. */
        if (numeric.ai_family == AF_INET6 || lookups++ < strtol(name + 6, NULL, 10))
            return EAI_NONAME;
        name = "127.0.0.1";
    }
    __typeof__(getaddrinfo) *next = dlsym(RTLD_NEXT, "getaddrinfo");
    return next(name, service, &numeric, result);
}
