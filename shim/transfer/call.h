/* One transfer as the program sees it: attempts, and the waits between them. The easy and the
 * multi driver both run it through these steps, and neither decides anything itself. */
#pragma once

#include "shim/policy/verdict.h"
#include "shim/real/libcurl.h"

enum phase {
    PHASE_IDLE, /* no call, or one that passes through */
    PHASE_ATTEMPT,
    PHASE_WAIT,
    PHASE_RELEASE, /* libcurl is done, but the program paused before it had the whole reply */
};

/* What the driver does next. */
enum step {
    STEP_ATTEMPT, /* run the handle, then call_attempt_ended */
    STEP_WAIT,    /* call_wake at wake_ms */
    STEP_DONE,    /* the handle's result is the program's */
};

enum { INJECTED_KEY_BYTES = 37 };

struct attempt {
    bool judged;
    bool cut;       /* by redial, so its CURLcode says nothing */
    bool cancelled; /* by the program, while a dropped reply drained */
    bool diverged;  /* the body no longer reads as it did */
    bool silence_limited;
    bool stalled;
    bool output_paused; /* by a callback's answer */
    double moved_bytes; /* under stall_timeout: how many, and when that last changed */
    int64_t moved_ms;
    int status; /* as judged */
    int code;
    uint32_t hidden_header_bytes;
};

/* Zeroed while idle. */
struct call {
    enum phase phase;
    int paused; /* CURLPAUSE_ bits */
    int32_t attempts;
    bool request_changed; /* by a setopt in mid-call, so a retry would be another request */
    bool watches_body;
    bool made_mime; /* from the program's form */
    bool body_was_read;
    uint64_t headers_digest; /* of a write's header list as the call began, else 0 */
    int64_t began_ms;
    int64_t wake_ms; /* during an attempt, when to stop draining */
    int64_t due_ms;
    int64_t delivered_bytes;
    int64_t credited_bytes;
    struct attempt attempt;
    struct history history;
    struct verdict verdict;

    /* The last attempt that may have applied a write, for a call that ends in a seeming "no". */
    CURLcode doubt_code;
    char *doubt_text;

    curl_read_callback read; /* while it watches the body */
    void *read_data;
    struct mime *mime;
    struct resume *resume;
    char injected_key[INJECTED_KEY_BYTES];
};

struct handle;

/* False if the transfer is to run as without redial; the handle is then ready for that. */
bool call_begin(struct handle *handle);
void call_pass_through(struct handle *handle);

enum step call_attempt_ended(struct handle *handle, CURLcode code);
enum step call_wake(struct handle *handle);

/* Ends a call whose next attempt cannot be made. */
enum step call_give_up(struct handle *handle, enum abort_reason reason);

/* Ends a call, if there is one, that the program has lost interest in. */
void call_drop(struct handle *handle);

/* Whether the running attempt has been judged for a retry. */
bool call_is_draining(const struct call *call);

/* For the gate: a reply is being dropped; or a block has ended, or a body begun. */
void call_drain(struct handle *handle);
void call_note_reply(struct handle *handle);

/* `groups` are bits of enum option_group. */
void call_options_changed(struct handle *handle, unsigned groups);
