/* Blocking TCP on 127.0.0.1, and nowhere else, for the test servers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A socket bound to *port, or if that is 0 to a free one. It refuses until it listens. */
int loopback_bind(int *port);
/* -1 if refused. */
int loopback_connect(int port);
/* A port that refuses connections, and that no other test is given while this process lives. A
 * server that sets SO_REUSEADDR can still take it. */
int reserve_port(void);

/* One accepted connection. Functions that return bool return false once the peer is gone. */
struct wire {
    int fd;
    int number; /* from 0, in order of arrival */
    size_t start, end;
    char buffer[32 * 1024];
};

bool wire_send(struct wire *wire, const void *data, size_t size);
__attribute__((format(printf, 2, 3))) bool wire_print(struct wire *wire, const char *pattern, ...);
/* Up to `limit` bytes, valid until the next read; 0 at the end. */
size_t wire_read(struct wire *wire, const char **data, size_t limit);
/* One line with its ending, as a string. False too if it does not fit. */
bool wire_read_line(struct wire *wire, char *line, size_t capacity);
/* Drops input until the peer closes. */
void wire_drain(struct wire *wire);
/* Makes the coming close a TCP reset, once what was sent has left. */
void wire_reset(struct wire *wire);
/* Copies both ways between the peer and a loopback port until either side closes. */
void wire_relay(struct wire *wire, int port);
/* The same, but only until that much has come from the port. */
void wire_relay_part(struct wire *wire, int port, size_t reply_bytes);

struct listener {
    void (*serve)(struct wire *wire, void *context); /* on a thread of its own; then it is closed */
    void *context;
    int port;            /* 0: filled in with a free one */
    int listen_after_ms; /* connections are refused until then; negative: until listener_open */
    int fd;
};

/* `listener` must live until the process ends. */
void listener_start(struct listener *listener);
void listener_open(struct listener *listener);
/* Refuses new connections for good. */
void listener_stop(struct listener *listener);
