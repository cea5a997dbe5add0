/* What must be noted at load, before the program changes it. Every preloaded process pays for this,
 * so it is one system call (two with a relative path) and no allocation. */
#include "shim/process/process.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

/* A longer value is cut, but stays too long to name a file, so it cannot name the wrong one. */
enum { VALUE_BYTES = PATH_MAX + 16 };

static const char variable_names[VARIABLE_COUNT][20] = {
    [VARIABLE_CONFIG] = "REDIAL_CONFIG",         [VARIABLE_LOG] = "REDIAL_LOG",
    [VARIABLE_STATE] = "REDIAL_STATE",           [VARIABLE_MODE] = "REDIAL_MODE",
    [VARIABLE_ROLLOUT_ID] = "REDIAL_ROLLOUT_ID",
};

/* On the page that the loader has written already, which saves two page faults. */
__attribute__((section(".data"))) static struct {
    atomic_bool ready;
    bool stderr_open;
    dev_t stderr_device;
    ino_t stderr_inode;
    const char *values[VARIABLE_COUNT];
} noted;

static char noted_text[VARIABLE_COUNT * VALUE_BYTES]; /* packed, so most is never paged in */

static const char *after_prefix(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncasecmp(text, prefix, length) == 0 ? text + length : NULL;
}

/* What the config takes for a switch where it could be a folder's name. */
static bool is_switch_word(const char *value)
{
    static const char words[][6] = {"off", "no", "none", "false", "on", "yes", "true"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (strcasecmp(value, words[i]) == 0)
            return true;
    return false;
}

/* The part of the value that names a file, or NULL. */
static const char *path_within(enum variable variable, const char *value)
{
    if (variable == VARIABLE_CONFIG)
        return value;
    if (variable == VARIABLE_STATE)
        return is_switch_word(value) ? NULL : value;
    if (variable != VARIABLE_LOG)
        return NULL;
    const char *file = after_prefix(value, "file:");
    return file ? file : after_prefix(value, "syslog:");
}

static char *append(char *to, const char *limit, const char *text, size_t length)
{
    size_t room = (size_t)(limit - to);
    return mempcpy(to, text, length < room ? length : room);
}

/* Returns the first byte after the copy. */
static char *copy_value(char *to, const char *value, const char *path)
{
    const char *limit = to + VALUE_BYTES - 1;
    char folder[PATH_MAX];
    if (path && *path && *path != '/' && getcwd(folder, sizeof folder) && folder[0] == '/') {
        to = append(to, limit, value, (size_t)(path - value));
        to = append(to, limit, folder, folder[1] ? strlen(folder) : 0);
        to = append(to, limit, "/", 1);
        value = path;
    }
    to = append(to, limit, value, strlen(value));
    *to = '\0';
    return to + 1;
}

static void note_variables(void)
{
    char *free_text = noted_text;
    for (enum variable variable = 0; variable < VARIABLE_COUNT; variable++) {
        const char *value = getenv(variable_names[variable]);
        if (!value || !*value)
            continue;
        noted.values[variable] = free_text;
        free_text = copy_value(free_text, value, path_within(variable, value));
    }
}

static void note_stderr(void)
{
    struct stat file;
    if (fstat(STDERR_FILENO, &file) != 0)
        return;
    noted.stderr_open = true;
    noted.stderr_device = file.st_dev;
    noted.stderr_inode = file.st_ino;
}

/* Threads that an earlier constructor started can meet here. They store the same bytes in the same
 * places, which spares a lock that a fork could leave held. */
__attribute__((constructor)) static void note_once(void)
{
    if (atomic_load_explicit(&noted.ready, memory_order_acquire))
        return;
    int saved_errno = errno;
    if (!getauxval(AT_SECURE))
        note_variables();
    note_stderr();
    atomic_store_explicit(&noted.ready, true, memory_order_release);
    errno = saved_errno;
}

const char *process_variable(enum variable variable)
{
    note_once();
    return noted.values[variable];
}

bool process_stderr_is_original(void)
{
    note_once();
    int saved_errno = errno;
    struct stat file;
    bool same = noted.stderr_open && fstat(STDERR_FILENO, &file) == 0 &&
                file.st_dev == noted.stderr_device && file.st_ino == noted.stderr_inode;
    errno = saved_errno;
    return same;
}
