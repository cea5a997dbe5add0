/* syslog(3) keeps a descriptor, can block, and shares the program's identity. */
#include "shim/log/sink.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "shim/process/process.h"

enum { PATIENCE_MS = 10 };

static enum delivery send_patiently(int descriptor, struct span record)
{
    int64_t give_up_ms = clock_monotonic_ms() + PATIENCE_MS;
    while (send(descriptor, record.data, record.length, MSG_NOSIGNAL) < 0) {
        if (errno != EAGAIN)
            return DELIVERY_LOST;
        int64_t left_ms = give_up_ms - clock_monotonic_ms();
        if (left_ms <= 0)
            return DELIVERY_STALLED;
        poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, (int)left_ms);
    }
    return DELIVERY_DONE;
}

/* Leaves errno as the call that failed set it. */
static enum delivery send_as(int type, const struct sockaddr_un *address, struct span record)
{
    int descriptor = socket(AF_UNIX, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (descriptor < 0)
        return DELIVERY_LOST;
    enum delivery delivery;
    if (connect(descriptor, (const struct sockaddr *)address, sizeof *address) == 0)
        delivery = send_patiently(descriptor, record);
    else
        delivery = errno == EAGAIN ? DELIVERY_LOST : DELIVERY_ABSENT;
    int cause = errno;
    close(descriptor);
    errno = cause;
    return delivery;
}

enum delivery sink_syslog(const char *socket_path, struct span record)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = strlen(socket_path);
    if (length >= sizeof address.sun_path)
        return DELIVERY_ABSENT;
    memcpy(address.sun_path, socket_path, length);

    enum delivery delivery = send_as(SOCK_DGRAM, &address, record);
    if (delivery != DELIVERY_ABSENT || errno != EPROTOTYPE)
        return delivery;
    /* syslog-ng can listen on a stream, where the NUL ends a record. */
    record.length++;
    return send_as(SOCK_STREAM, &address, record);
}
