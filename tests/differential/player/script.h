/* What the server does during one transfer. Every attempt meets the same interim replies, and then
 * the next of the endings. */
#pragma once

#include "tests/differential/dice.h"

enum framing { FRAMING_LENGTH, FRAMING_CHUNKS, FRAMING_TRAILERS, FRAMING_CLOSE };

enum damage {
    DAMAGE_NONE,
    DAMAGE_REFUSED, /* no connection */
    DAMAGE_SILENT,  /* no reply */
    DAMAGE_HEAD,    /* the reply stops inside its headers */
    DAMAGE_BODY,
};

struct ending {
    int status;
    const char *header; /* one more line, or "" */
    size_t body_size;
    bool says_busy; /* the body ends in the word that a config's CLASS.body looks for */
    enum framing framing;
    enum damage damage;
    bool resets;     /* in place of an orderly close */
    bool closes;     /* says Connection: close */
    bool early;      /* does not wait for the request's body */
    bool from_proxy; /* answers a CONNECT, if there is one */
    bool hints;      /* after a 103 */
    bool ranges;     /* honours Range */
    int etag;        /* 0: none */
};

enum { MOST_ENDINGS = 5, MOST_REDIRECTS = 2 };

struct script {
    int redirects[MOST_REDIRECTS + 1]; /* statuses, up to a 0 */
    const char *challenge;             /* for requests without credentials, or NULL */
    bool proxy_challenge;
    bool rejects_expect;
    bool stale;       /* drops the first request if it comes on an old connection */
    bool never_keeps; /* a connection, or libcurl would answer a silent ending by itself */
    bool resumable;   /* the first ending is a cut download with a validator */
    struct ending endings[MOST_ENDINGS]; /* the last one repeats */
    size_t ending_count;
};

/* A resume can learn a size that chunks do not tell, so under a limit it gets no chunks. */
struct script script_draw(struct dice *dice, bool size_is_limited);
const struct ending *script_ending(const struct script *script, size_t attempt);
void script_describe(const struct script *script, struct bytes *text);
