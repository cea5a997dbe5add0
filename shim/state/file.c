#include "shim/state/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Cron jobs have no /run/user, systemd's PrivateTmp gives a service a /tmp of its own, and a
 * read-only container has neither. All of them have this. */
#define DEFAULT_FOLDER_PREFIX "/dev/shm/redial-"

enum {
    FOLDER_MODE = 0700,
    FILE_MODE = 0600,
    /* Whatever has the file's name may be a link, a FIFO or a terminal. */
    FILE_FLAGS = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY,
    BLOCK_BYTES = 512,
    OPEN_TRIES = 3,
};

static const char MAGIC[16] = "redial state " TABLE_VERSION "\n";
static const off_t FILE_BYTES = sizeof(struct state_table);

enum condition { FILE_READY, FILE_UNFINISHED, FILE_BAD };

static bool fail(struct state_fault *fault, const char *what, int error)
{
    *fault = (struct state_fault){what, error};
    return false;
}

void state_fault_describe(struct state_fault fault, char *text, size_t size)
{
    if (fault.error)
        (void)snprintf(text, size, "%s: %s", fault.what, strerror(fault.error));
    else
        (void)snprintf(text, size, "%s", fault.what);
}

/* By hand, since the page faults of a process's first printf cost more than opening the file. */
static void default_folder(uid_t user, char *folder)
{
    char *end = stpcpy(folder, DEFAULT_FOLDER_PREFIX) + 1;
    for (uid_t rest = user / 10; rest > 0; rest /= 10)
        end++;
    *end = '\0';
    do
        *--end = (char)('0' + user % 10);
    while ((user /= 10) > 0);
}

bool state_folder(const char *configured, uid_t user, char folder[STATE_PATH_BYTES])
{
    if (!configured) {
        default_folder(user, folder);
        return true;
    }
    size_t length = strlen(configured);
    /* A final "/" or "/." would get a link past O_NOFOLLOW. */
    while (length > 1 && (configured[length - 1] == '/' ||
                          (configured[length - 1] == '.' && configured[length - 2] == '/')))
        length--;
    bool fits = length + sizeof "/" STATE_FILE_NAME <= STATE_PATH_BYTES;
    length = fits ? length : STATE_PATH_BYTES - 1;
    memcpy(folder, configured, length);
    folder[length] = '\0';
    return fits;
}

static bool folder_is_safe(int folder, struct stat *status, struct state_fault *fault)
{
    if (fstat(folder, status) != 0)
        return fail(fault, "cannot examine the folder", errno);
    if (S_ISLNK(status->st_mode))
        return fail(fault, "the folder is a symbolic link", 0);
    if (!S_ISDIR(status->st_mode))
        return fail(fault, "it is not a folder", 0);
    if (status->st_mode & (S_IWGRP | S_IWOTH))
        return fail(fault, "other users can write to the folder (it needs mode 0700)", 0);
    return true;
}

static bool make_folder(const char *path, struct state_fault *fault)
{
    if (mkdir(path, FOLDER_MODE) != 0)
        return errno == EEXIST || fail(fault, "cannot make the folder", errno);
    /* A umask such as 0177 takes away the owner's own rights. */
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
        (status.st_mode & FOLDER_MODE) != FOLDER_MODE)
        (void)chmod(path, FOLDER_MODE);
    return true;
}

/* Returns a descriptor, or -1 and the fault. */
static int open_folder(const char *configured, uid_t user, bool create, uid_t *owner,
                       struct state_fault *fault)
{
    char path[STATE_PATH_BYTES];
    if (!state_folder(configured, user, path)) {
        fail(fault, "cannot open the folder", ENAMETOOLONG);
        return -1;
    }
    const int flags = O_PATH | O_NOFOLLOW | O_CLOEXEC;
    int folder = open(path, flags);
    if (folder < 0 && errno == ENOENT && create) {
        if (!make_folder(path, fault))
            return -1;
        folder = open(path, flags);
    }
    if (folder < 0) {
        fail(fault, "cannot open the folder", errno);
        return -1;
    }
    struct stat status;
    if (!folder_is_safe(folder, &status, fault)) {
        close(folder);
        return -1;
    }
    *owner = status.st_uid;
    return folder;
}

static bool is_private_file(const struct stat *status, uid_t user)
{
    return S_ISREG(status->st_mode) && status->st_uid == user && status->st_nlink == 1 &&
           !(status->st_mode & (S_IRWXG | S_IRWXO));
}

static enum condition examine(int file, uid_t user, struct stat *status)
{
    static const char blank[sizeof MAGIC];
    char magic[sizeof MAGIC] = {0};
    if (fstat(file, status) != 0 || !is_private_file(status, user) ||
        status->st_size > FILE_BYTES || pread(file, magic, sizeof magic, 0) < 0)
        return FILE_BAD;
    if (memcmp(magic, MAGIC, sizeof magic) != 0)
        return memcmp(magic, blank, sizeof magic) == 0 ? FILE_UNFINISHED : FILE_BAD;
    /* Touching a hole raises SIGBUS once the file system is full. */
    bool allocated = status->st_size == FILE_BYTES && status->st_blocks >= FILE_BYTES / BLOCK_BYTES;
    return allocated ? FILE_READY : FILE_UNFINISHED;
}

/* Any number of processes may do this at once, or die in the middle: no step destroys anything,
 * and the magic comes last. So there is no draft to rename, and none to leave behind. */
static bool finish(int file, struct state_fault *fault)
{
    struct rlimit limit;
    /* Going past the limit would raise SIGXFSZ. */
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < (rlim_t)FILE_BYTES)
        return fail(fault, "the file size limit (ulimit -f) is too low to make the file", 0);
    (void)fchmod(file, FILE_MODE);
    int error;
    do
        error = posix_fallocate(file, 0, FILE_BYTES);
    while (error == EINTR);
    if (error)
        return fail(fault, "cannot allocate the file", error);
    if (pwrite(file, MAGIC, sizeof MAGIC, 0) != (ssize_t)sizeof MAGIC)
        return fail(fault, "cannot write the file", errno);
    return true;
}

/* Returns the descriptor of a ready file, or -1 and the fault. */
static int open_ready_file(int folder, uid_t user, struct stat *status, struct state_fault *fault)
{
    for (int tries = 0; tries < OPEN_TRIES; tries++) {
        int file = openat(folder, STATE_FILE_NAME, O_RDWR | O_CREAT | FILE_FLAGS, FILE_MODE);
        if (file >= 0) {
            enum condition condition = examine(file, user, status);
            if (condition == FILE_READY || (condition == FILE_UNFINISHED && finish(file, fault)))
                return file;
            close(file);
            if (condition == FILE_UNFINISHED)
                return -1;
            fail(fault, "the file system does not keep the file private", 0);
            if (status->st_nlink == 0)
                continue; /* another process is replacing it already */
        } else {
            fail(fault, "cannot open the file", errno);
            if (errno != ELOOP && errno != EACCES && errno != ENXIO)
                return -1;
        }
        if (unlinkat(folder, STATE_FILE_NAME, 0) != 0 && errno != ENOENT) {
            fail(fault, "cannot replace a bad file", errno);
            return -1;
        }
    }
    return -1;
}

struct state_table *state_file_map(const char *configured, uid_t user,
                                   struct file_identity *identity, struct state_fault *fault)
{
    uid_t owner;
    int folder = open_folder(configured, user, true, &owner, fault);
    if (folder < 0)
        return NULL;
    struct stat status = {0};
    int file = -1;
    if (owner == user)
        file = open_ready_file(folder, user, &status, fault);
    else
        fail(fault, "the folder belongs to another user", 0);
    close(folder);
    if (file < 0)
        return NULL;

    void *table = mmap(NULL, (size_t)FILE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (table == MAP_FAILED)
        fail(fault, "cannot map the file", errno);
    close(file);
    *identity = (struct file_identity){status.st_dev, status.st_ino};
    return table == MAP_FAILED ? NULL : table;
}

bool state_file_is_current(const char *configured, uid_t user, struct file_identity identity)
{
    char path[STATE_PATH_BYTES];
    if (!state_folder(configured, user, path))
        return false;
    memcpy(path + strlen(path), "/" STATE_FILE_NAME, sizeof "/" STATE_FILE_NAME);
    struct stat status;
    return lstat(path, &status) == 0 && is_private_file(&status, user) &&
           status.st_size == FILE_BYTES && status.st_dev == identity.device &&
           status.st_ino == identity.inode;
}

static bool read_table(int file, uid_t owner, struct state_table *copy, struct state_fault *fault)
{
    struct stat status;
    if (examine(file, owner, &status) == FILE_BAD)
        return fail(fault, "the file is damaged or not private; the next transfer replaces it", 0);
    /* What an unfinished file lacks is empty. */
    memset(copy, 0, sizeof *copy);
    return pread(file, copy, sizeof *copy, 0) >= 0 || fail(fault, "cannot read the file", errno);
}

bool state_file_read(const char *configured, struct state_table *copy, struct state_fault *fault)
{
    uid_t user = geteuid();
    uid_t owner;
    int folder = open_folder(configured, user, false, &owner, fault);
    if (folder < 0)
        return false;
    int file = -1;
    /* Root may name anyone's folder, but whoever took the name of root's own is not believed. */
    if (owner != user && (user != 0 || !configured))
        fail(fault, "the folder belongs to another user", 0);
    else if ((file = openat(folder, STATE_FILE_NAME, O_RDONLY | FILE_FLAGS)) < 0)
        fail(fault, "cannot open the file", errno);
    close(folder);
    if (file < 0)
        return false;
    bool done = read_table(file, owner, copy, fault);
    close(file);
    return done;
}
