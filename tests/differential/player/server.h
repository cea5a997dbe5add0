/* A server and proxy that runs inside libcurl's debug callback, on a Unix socket. It answers before
 * libcurl next reads, so how a reply is cut into pieces never depends on timing. */
#pragma once

#include <curl/curl.h>
#include <signal.h>

#include "tests/differential/player/script.h"

/* What it saw of one transfer. */
struct visit {
    size_t attempt; /* the index of the ending that the last attempt was heading for */
    bool ended;     /* and whether it got there */
    volatile sig_atomic_t stalled; /* waiting for the rest of a body, until the server gave up */
    bool probed;        /* by an empty request, after which libcurl sends the real one unasked */
    bool rewind_failed; /* as libcurl said, though some versions then carry on */
    struct bytes first; /* the head of the first request that was not a CONNECT */
    struct bytes last;  /* the request that got the last attempt's ending, with its body */
};

extern struct visit visit;

void server_listen(void);
/* Leads the handle's connections here, whatever its URL. */
void server_attach(CURL *easy);

/* The script must last until server_end. */
void server_begin(const struct script *script, size_t first_attempt);
void server_end(void);
/* Whether the last attempt got past connecting and the proxy, as far as its ending. */
bool server_reached_origin(void);
void server_hang_up(void);
/* For a signal handler. Some versions of libcurl forget a rewind, and then wait for ever with a
 * short body. */
void server_break_stall(void);
