#include "tools/redial/paths.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/redial/text.h"

const char *path_last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_of_tool(void)
{
    /* Unlike /proc/self/exe, these are there in a bare chroot too. After "ld.so redial", the file
     * that the kernel ran is the loader, and the first argument is the path that it was given. */
    bool through_loader = getauxval(AT_BASE) == 0;
    const char *executed = (const char *)getauxval(AT_EXECFN);
    return realpath(through_loader ? program_invocation_name : executed, NULL);
}

char *path_beside(const char *file, const char *relative)
{
    char *joined = text_format("%.*s%s", (int)(path_last_part(file) - file), file, relative);
    char *resolved = realpath(joined, NULL);
    free(joined);
    return resolved;
}

static bool is_runnable(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

char *path_of_command(const char *command)
{
    if (strchr(command, '/'))
        return allocated(strdup(command));
    const char *folder = getenv("PATH");
    if (!folder)
        folder = "/bin:/usr/bin";
    for (;; folder++) {
        int length = (int)strcspn(folder, ":");
        char *path = text_format("%.*s%s/%s", length, folder, length ? "" : ".", command);
        if (is_runnable(path))
            return path;
        free(path);
        folder += length;
        if (!*folder)
            return NULL;
    }
}
