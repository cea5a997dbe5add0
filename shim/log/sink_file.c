/* A named file and standard error, either of which can turn out to be a pipe or a terminal. */
#include "shim/log/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "shim/process/process.h"

enum {
    APPEND_FLAGS = O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK,
    FILE_MODE = S_IRUSR | S_IWUSR | S_IRGRP,
};

static enum delivery delivery_of(ssize_t written, struct span record)
{
    return written == (ssize_t)record.length ? DELIVERY_DONE : DELIVERY_LOST;
}

/* Takes back a signal that our write raised, unless the program had one coming anyway. */
static void withdraw_signal(int number, const sigset_t *pending_before)
{
    if (sigismember(pending_before, number))
        return;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigtimedwait(&only, NULL, &(struct timespec){0});
}

/* A closed pipe, a file size limit and a background job's terminal each answer with a signal. On
 * Linux sigprocmask acts on the calling thread, and unlike pthread_sigmask it is always in libc. */
static enum delivery write_without_signals(int descriptor, struct span record)
{
    sigset_t blocked;
    sigset_t program_mask;
    sigset_t pending;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    sigaddset(&blocked, SIGTTOU);
    sigprocmask(SIG_BLOCK, &blocked, &program_mask);
    sigpending(&pending);

    ssize_t written = write(descriptor, record.data, record.length);
    if (written < 0 && (errno == EPIPE || errno == EFBIG))
        withdraw_signal(errno == EPIPE ? SIGPIPE : SIGXFSZ, &pending);

    sigprocmask(SIG_SETMASK, &program_mask, NULL);
    return delivery_of(written, record);
}

static enum delivery append_to(const char *path, int more_flags, struct span record)
{
    int descriptor = open(path, APPEND_FLAGS | more_flags, FILE_MODE);
    if (descriptor < 0)
        return DELIVERY_ABSENT;
    enum delivery delivery = write_without_signals(descriptor, record);
    close(descriptor);
    return delivery;
}

enum delivery sink_file(const char *path, struct span record)
{
    /* Whoever can write to the log's folder could point a link at any file of this user's. The
     * system's own links, such as /dev/stdout and /proc/1/fd/2, are how containers log. */
    bool system_link = strncmp(path, "/dev/std", strlen("/dev/std")) == 0 ||
                       strncmp(path, "/proc/", strlen("/proc/")) == 0;
    return append_to(path, system_link ? 0 : O_CREAT | O_NOFOLLOW, record);
}

/* O_NONBLOCK on descriptor 2 itself would reach the program and all who share the file with it. */
enum delivery sink_stderr(struct span record)
{
    struct stat file;
    if (!process_stderr_is_original() || fstat(STDERR_FILENO, &file) != 0)
        return DELIVERY_ABSENT;
    if (S_ISSOCK(file.st_mode)) {
        int flags = MSG_DONTWAIT | MSG_NOSIGNAL;
        return delivery_of(send(STDERR_FILENO, record.data, record.length, flags), record);
    }
    /* Another writer can fill a pipe between a poll and a write, so it is better opened anew. */
    if (S_ISFIFO(file.st_mode)) {
        enum delivery delivery = append_to("/proc/self/fd/2", 0, record);
        if (delivery != DELIVERY_ABSENT)
            return delivery;
    }
    struct pollfd room = {.fd = STDERR_FILENO, .events = POLLOUT};
    if (poll(&room, 1, 0) != 1 || room.revents != POLLOUT)
        return DELIVERY_LOST;
    return write_without_signals(STDERR_FILENO, record);
}
