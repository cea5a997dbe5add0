/* The scripted HTTP/1.1 fault server: loopback, a thread a connection, in the calling process.
 *
 *     struct server *server = SERVE(RESET, BUSY_503, STEP(.body = "hello", .chunked = true));
 *     ... fetch server->url ...
 *     must_int(server_count(server), 3);
 *     must_str(server_request(server, 2)->method, "GET");
 *
 * A server lives until its process ends. Steps are copied, but not the text that they point to. */
#pragma once

#include <pthread.h>

#include "tests/support/bytes.h"
#include "tests/support/net.h"

struct received {
    size_t index;   /* from 0, among this server's requests */
    int connection; /* from 0 */
    int64_t at_ms;  /* clock_ms() when the head had arrived */
    char method[32];
    char target[2048]; /* as sent: a path, a URL, or CONNECT's host:port */
    char *head;        /* raw, with its blank line */
    struct bytes body; /* without the chunk framing */
    uint64_t body_size;
    bool body_complete;
    _Atomic bool settled; /* the server has read all of it that it will */
};

/* The first such header's value, in any letter case; else NULL. */
const char *received_header(const struct received *request, const char *name);

enum fault {
    FAULT_NONE,
    FAULT_CLOSE,
    FAULT_RESET,
    FAULT_HANG, /* silent until the client closes */
};

/* How to answer one request. All zeroes is a 200 with an empty body. */
struct step {
    int status;
    const char *headers; /* whole lines: "Retry-After: 1\r\n" */
    const char *body;    /* NULL with a body_size: that much of pattern_fill() */
    uint64_t body_size;  /* 0: strlen(body) */
    const char *raw;     /* sent in place of a head and a body; "" sends nothing */

    bool chunked;
    const char *trailers; /* whole lines, after a chunked body */
    bool unframed;        /* only the close ends the body */

    int delay_ms;      /* before the reply */
    size_t piece_size; /* the body goes out in pieces of this size, */
    int piece_gap_ms;  /* each after this pause */

    enum fault fault;
    uint64_t fault_after; /* body bytes of this reply that go out before the fault */

    /* Answers before reading the request's body, with no 100 Continue, then closes. Otherwise
     * Expect is answered and the body read first. */
    bool early;

    const char *etag;          /* with its quotes */
    const char *last_modified; /* Date is then sent too, unless `headers` has one */
    bool ranges;               /* honours one Range, and If-Range against those two */

    bool tunnel; /* accepts a CONNECT, and relays to that port of 127.0.0.1 */

    /* Answers in the server's place, once the body is read. True keeps the connection. */
    bool (*answer)(struct wire *wire, const struct received *request, void *context);
};

#define STEP(...) ((struct step){__VA_ARGS__})
#define OK_200 STEP(.body = "ok")
#define BUSY_503 STEP(.status = 503, .headers = "X-Failed: yes\r\n", .body = "busy")
#define BUSY_FOR(seconds)                                                                          \
    STEP(.status = 503, .headers = "Retry-After: " #seconds "\r\n", .body = "busy")
#define RESET STEP(.raw = "", .fault = FAULT_RESET)
#define DROP STEP(.raw = "", .fault = FAULT_CLOSE)
#define HANG STEP(.raw = "", .fault = FAULT_HANG)
/* The heads of OK_200 and BUSY_503 as a client sees them. */
#define OK_200_HEAD "HTTP/1.1 200 Status\r\nContent-Length: 2\r\n\r\n"
#define BUSY_503_HEAD "HTTP/1.1 503 Status\r\nContent-Length: 4\r\nX-Failed: yes\r\n\r\n"

struct script {
    /* Request N gets step N, and the last step ever after. */
    const struct step *steps;
    size_t step_count;
    /* Or this chooses, from the head alone. Calls never overlap; they may not call server_*(). */
    struct step (*pick)(const struct received *request, void *context);
    void *context;       /* for pick and answer */
    int port;            /* 0: a free one */
    int listen_after_ms; /* refuses until then; negative: until listener_open(&server->listener) */
    bool unrecorded;     /* only counts requests and body bytes, so that memory stays flat */
};

#define STEPS(...)                                                                                 \
    .steps = (const struct step[]){__VA_ARGS__},                                                   \
    .step_count = COUNT_OF(((const struct step[]){__VA_ARGS__}))
/* SERVE_WITH(STEPS(OK_200), .listen_after_ms = 100), or SERVE_WITH(.pick = choose) */
#define SERVE_WITH(...) server_start(&(struct script){__VA_ARGS__})
#define SERVE(...) SERVE_WITH(STEPS(__VA_ARGS__))

struct server {
    const char *url; /* http://127.0.0.1:PORT, with no slash */
    int port;
    struct listener listener;
    /* The rest is the server's own. */
    struct script script;
    pthread_mutex_t lock;
    size_t count;
    struct bytes requests; /* an array of pointers */
};

struct server *server_start(const struct script *script);
size_t server_count(struct server *server);
/* Fails if there is no such request. Waits until it is settled. */
const struct received *server_request(struct server *server, size_t index);
/* From request index - 1 to request index. */
int64_t server_gap_ms(struct server *server, size_t index);
