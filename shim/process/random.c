#include "shim/process/process.h"

#include <errno.h>
#include <linux/random.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* There is no seed for a forked child to inherit. */
uint32_t random_jitter(void)
{
    static atomic_uint draws;
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    const uint32_t moment[] = {(uint32_t)now.tv_sec, (uint32_t)now.tv_nsec, (uint32_t)getpid(),
                               atomic_fetch_add(&draws, 1)};
    return XXH32(moment, sizeof moment, 0);
}

bool random_bytes(void *buffer, size_t length)
{
    int saved_errno = errno;
    /* glibc 2.17 has no wrapper. */
    bool filled = syscall(SYS_getrandom, buffer, length, GRND_NONBLOCK) == (long)length;
    errno = saved_errno;
    return filled;
}
