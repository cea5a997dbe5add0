/* The one decision: after a failure, retry or abort. Pure, so time and chance are arguments. */
#pragma once

#include "shim/policy/headers.h"
#include "shim/policy/request.h"
#include "shim/policy/settings.h"

enum { BODY_WINDOW_BYTES = 4096 }; /* how far CLASS.body looks */

/* In order of precedence. */
enum abort_reason {
    REASON_PERSISTENT,
    REASON_NOT_IDEMPOTENT,
    REASON_DELIVERED,
    REASON_NOT_REPLAYABLE,
    REASON_ATTEMPTS,
    REASON_DEADLINE,
    REASON_BUDGET,
    REASON_CANCELLED,
    REASON_COUNT
};

struct request {
    enum request_kind kind;
    bool is_delete;
    int64_t began_ms;
    int64_t total_timeout_ms; /* the program's own, or 0 */
};

/* One failed attempt: a final status of 400 or more, or a CURLcode other than 0. */
struct failure {
    int code;
    int status; /* of the final reply or the refused CONNECT; 0 without one */
    bool ftp;   /* the status is FTP's */
    struct span headers;
    struct span body;
    struct calendar calendar;
    bool unsent;     /* it provably never left the machine */
    bool redirected; /* so an earlier hop may have applied it, whatever the status says */
    bool delivered;  /* the program has part of the reply, and no resume is possible */
    bool replayable;
};

/* The failures of one call so far. Starts zeroed. */
struct history {
    int32_t failures;
    int32_t class_failures[CLASS_COUNT];
    int64_t first_failure_ms;
    int64_t last_wait_ms;
    bool outcome_unknown;
};

struct verdict {
    bool retry;
    enum failure_class class;
    enum abort_reason reason; /* of an abort */
    int64_t delay_ms;         /* of a retry */
    int64_t deadline_ms;      /* no retry starts later */
    bool leaves_doubt;        /* this attempt may have applied a write */
    bool outcome_unknown;     /* this attempt or an earlier one may have */
    bool misleading; /* if the call ends here, this failure would pass for "nothing happened" */
};

/* Is it retryable? */
enum failure_class classify(const struct settings *settings, const struct failure *failure);

/* The same, where a failure that neither the server nor the config speaks of is `usual`. */
enum failure_class classify_or(const struct settings *settings, const struct failure *failure,
                               enum failure_class usual);

/* Whether a CLASS.body key could move this status, so that the verdict needs the body. */
bool classify_needs_body(const struct settings *settings, int status);

/* Whether any key could move this status. */
bool classify_may_move(const struct settings *settings, int status);

/* Is a retry allowed, and when? It still needs a token: REASON_BUDGET is the caller's to give.
 * `random` is uniform, and the delay never falls as it rises, so 0 and UINT32_MAX bound a wait. */
struct verdict verdict_take(const struct settings *settings, const struct request *request,
                            const struct failure *failure, const struct history *history,
                            int64_t now_ms, uint32_t random);

/* Enters a verdict that was acted on. */
void history_add(struct history *history, const struct verdict *verdict, int64_t now_ms);

/* Starts the attempt count and max_time afresh, after a resumed download made headway. */
void history_restart(struct history *history);

const char *class_name(enum failure_class class);
const char *reason_name(enum abort_reason reason);
