#include "tests/support/net.h"

#include <errno.h>
#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/support/threads.h"

static const int on = 1;

static struct sockaddr_in loopback(int port)
{
    return (struct sockaddr_in){.sin_family = AF_INET,
                                .sin_port = htons((uint16_t)port),
                                .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

static int tcp_socket(void)
{
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    must(fd >= 0);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return fd;
}

int loopback_bind(int *port)
{
    int fd = tcp_socket();
    struct sockaddr_in address = loopback(*port);
    socklen_t size = sizeof address;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (bind(fd, (struct sockaddr *)&address, size) != 0)
        fail("cannot bind port %d: %s", *port, strerror(errno));
    getsockname(fd, (struct sockaddr *)&address, &size);
    *port = ntohs(address.sin_port);
    return fd;
}

int loopback_connect(int port)
{
    int fd = tcp_socket();
    struct sockaddr_in address = loopback(port);
    if (connect(fd, (struct sockaddr *)&address, sizeof address) == 0)
        return fd;
    close(fd);
    return -1;
}

int reserve_port(void)
{
    int port = 0;
    loopback_bind(&port);
    return port;
}

static bool send_all(int fd, const char *data, size_t size)
{
    while (size) {
        ssize_t sent = send(fd, data, size, MSG_NOSIGNAL);
        if (sent < 0)
            return false;
        data += sent;
        size -= (size_t)sent;
    }
    return true;
}

bool wire_send(struct wire *wire, const void *data, size_t size)
{
    return send_all(wire->fd, data, size);
}

bool wire_print(struct wire *wire, const char *pattern, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, pattern);
    int size = vasprintf(&text, pattern, arguments);
    va_end(arguments);
    must(size >= 0);
    bool sent = wire_send(wire, text, (size_t)size);
    free(text);
    return sent;
}

static size_t fill(struct wire *wire)
{
    if (wire->start == wire->end) {
        ssize_t got = recv(wire->fd, wire->buffer, sizeof wire->buffer, 0);
        wire->start = 0;
        wire->end = got > 0 ? (size_t)got : 0;
    }
    return wire->end - wire->start;
}

size_t wire_read(struct wire *wire, const char **data, size_t limit)
{
    size_t size = fill(wire);
    if (size > limit)
        size = limit;
    *data = wire->buffer + wire->start;
    wire->start += size;
    return size;
}

bool wire_read_line(struct wire *wire, char *line, size_t capacity)
{
    for (size_t used = 0; used + 1 < capacity && fill(wire);) {
        line[used] = wire->buffer[wire->start++];
        if (line[used++] == '\n') {
            line[used] = '\0';
            return true;
        }
    }
    return false;
}

void wire_drain(struct wire *wire)
{
    while (fill(wire))
        wire->start = wire->end;
}

void wire_reset(struct wire *wire)
{
    int unsent = 0;
    for (int turn = 0; turn < 1000 && !ioctl(wire->fd, SIOCOUTQNSD, &unsent) && unsent; turn++)
        nap_ms(1);
    struct linger at_once = {.l_onoff = 1};
    setsockopt(wire->fd, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
}

/* Returns how much went, or 0 at the end. */
static size_t forward(struct wire *from, int to, size_t limit)
{
    const char *data;
    size_t size = wire_read(from, &data, limit);
    return send_all(to, data, size) ? size : 0;
}

void wire_relay_part(struct wire *wire, int port, size_t reply_bytes)
{
    struct wire far = {.fd = loopback_connect(port)};
    if (far.fd < 0)
        return;
    struct pollfd ends[] = {{.fd = wire->fd, .events = POLLIN}, {.fd = far.fd, .events = POLLIN}};
    size_t moved = wire->start == wire->end || forward(wire, far.fd, SIZE_MAX);
    while (moved && reply_bytes && poll(ends, 2, -1) > 0) {
        if (ends[0].revents)
            moved = forward(wire, far.fd, SIZE_MAX);
        else
            reply_bytes -= moved = forward(&far, wire->fd, reply_bytes);
    }
    close(far.fd);
}

void wire_relay(struct wire *wire, int port)
{
    wire_relay_part(wire, port, SIZE_MAX);
}

struct session {
    const struct listener *listener;
    struct wire wire;
};

static void *run_session(void *argument)
{
    struct session *session = argument;
    session->listener->serve(&session->wire, session->listener->context);
    close(session->wire.fd);
    free(session);
    return NULL;
}

static void *accept_all(void *argument)
{
    const struct listener *listener = argument;
    for (int number = 0;;) {
        int fd = accept4(listener->fd, NULL, NULL, SOCK_CLOEXEC);
        if (fd < 0 && errno == ECONNABORTED)
            continue;
        if (fd < 0)
            return NULL;
        struct session *session = malloc(sizeof *session);
        must(session);
        session->listener = listener;
        session->wire.fd = fd;
        session->wire.number = number++;
        session->wire.start = session->wire.end = 0;
        in_background(run_session, session);
    }
}

void listener_open(struct listener *listener)
{
    must_int(listen(listener->fd, SOMAXCONN), 0);
    in_background(accept_all, listener);
}

static void *open_late(void *argument)
{
    struct listener *listener = argument;
    nap_ms(listener->listen_after_ms);
    listener_open(listener);
    return NULL;
}

void listener_start(struct listener *listener)
{
    listener->fd = loopback_bind(&listener->port);
    if (listener->listen_after_ms == 0)
        listener_open(listener);
    else if (listener->listen_after_ms > 0)
        in_background(open_late, listener);
}

void listener_stop(struct listener *listener)
{
    shutdown(listener->fd, SHUT_RDWR);
    /* That gave the port up, and another test's server must not answer in this one's place. */
    int port = listener->port;
    loopback_bind(&port);
}
