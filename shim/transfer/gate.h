/* Stands between libcurl and the program's write and header callbacks.
 *
 * A reply below 400 streams through. An error reply is held until its verdict, and then either
 * dropped or let out. Interim blocks (1xx, redirects, auth rounds, an accepted CONNECT) pass live,
 * so a block is known to have been final only when its body starts or the attempt ends. */
#pragma once

#include "shim/transfer/buffer.h"

enum treatment {
    TREAT_PASS, /* after whatever is still held */
    TREAT_HOLD,
    TREAT_DROP,
    TREAT_VET, /* a resume's headers, which the program never sees */
};

enum flow { FLOW_ON, FLOW_PAUSE, FLOW_STOP };

/* What can be passed on with hardly a look, as all of a plain success is. */
enum shortcut { SHORTCUT_NONE, SHORTCUT_STATUS, SHORTCUT_HEADERS, SHORTCUT_BODY };

/* The current attempt's latest header block and its body. */
struct reply {
    enum shortcut shortcut;
    bool in_block;
    bool watched; /* the program took headers when the block began */
    bool body_began;
    bool copying;   /* passing lines are copied to `block` too */
    bool refused;   /* by a callback of the program's, which then gets no more of it */
    bool truncated; /* `block` lacks some */
    enum treatment treatment;
    int status;

    /* The program is owed block[released, held) and then body[0, held_body). */
    size_t released_bytes;
    size_t held_bytes;
    size_t held_body_bytes;

    /* libcurl gives a piece again after a pause; these say how much of it had got through. */
    size_t repeated_bytes;
    size_t echoed_bytes;

    long earlier_header_bytes; /* libcurl's count when a held block began */
    size_t drained_bytes;
    size_t refusal; /* what the callback that stopped the flow returned */
};

struct gate {
    struct reply reply;
    struct buffer block;
    struct buffer body;
};

struct handle;

size_t gate_on_header(char *data, size_t size, size_t count, void *user);
size_t gate_on_write(char *data, size_t size, size_t count, void *user);

/* Forgets the attempt, and all that is held. */
void gate_reset(struct gate *gate);

/* Whether libcurl may answer this status with another request. */
bool status_is_challenge(int status);
