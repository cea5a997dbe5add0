#include "shim/process/process.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* fexecve and a program that restarts itself leave a path that ends in "3" or "exe". */
static bool is_nameless(const char *path)
{
    return strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0 ||
           strncmp(path, "/proc/", strlen("/proc/")) == 0;
}

static const char *find_name(void)
{
    /* The kernel's copy of execve's path lies beyond the arguments and the environment, which are
     * what setproctitle overwrites. */
    const char *started_as = (const char *)getauxval(AT_EXECFN);
    if (started_as && !is_nameless(started_as))
        return base_name(started_as);

    static char target[PATH_MAX]; /* threads that race store the same bytes */
    if (readlink("/proc/self/exe", target, sizeof target - 1) > 0)
        return base_name(target);
    return started_as ? base_name(started_as) : "";
}

const char *process_name(void)
{
    static _Atomic(const char *) found;
    const char *name = atomic_load(&found);
    if (!name) {
        int saved_errno = errno;
        name = find_name();
        atomic_store(&found, name);
        errno = saved_errno;
    }
    return name;
}
