/* Is a retry allowed, and when? */
#include "shim/policy/verdict.h"

#include <sys/param.h>

#include "shim/policy/backoff.h"
#include "shim/policy/codes.h"
#include "shim/policy/saturate.h"
#include "shim/policy/server_wait.h"

enum { TIMEOUT_GRACE_MS = 1000, SERVER_WAIT_SPREAD_DIVISOR = 5 };

/* Whether retry_keyless takes this failure as proof that the request was not applied. */
static bool declared_unapplied(const struct settings *settings, const struct failure *failure)
{
    if (failure->redirected)
        return false;
    if (failure->unsent && settings->retry_keyless_unsent)
        return true;
    if (failure->status < 400)
        return false;
    for (const struct status_range *range = settings->retry_keyless_statuses; range;
         range = range->next) {
        if (range->first <= failure->status && failure->status <= range->last)
            return true;
    }
    return false;
}

/* Goes by what happened and not by the class, which the config and the server can move. */
static bool leaves_doubt(const struct settings *settings, const struct request *request,
                         const struct failure *failure)
{
    if (request->kind == REQUEST_READ || failure->ftp || failure->unsent)
        return false;
    if (request->kind == REQUEST_UNSAFE && declared_unapplied(settings, failure))
        return false;
    int status = failure->status;
    bool timed_out = status == 408 || status == 504 || status == 524;
    return status < 400 || timed_out || status == 500 || status == 502;
}

/* Whether a program would conclude from this failure that its write was not applied. */
static bool reads_as_refusal(const struct request *request, const struct failure *failure)
{
    int status = failure->status;
    if (request->is_delete && (status == 404 || status == 410))
        return true;
    return request->kind == REQUEST_KEYED_WRITE &&
           (failure->unsent || code_fails_to_connect(failure->code) || status == 409 ||
            status == 429 || status == 503);
}

static enum failure_class class_in_context(const struct settings *settings,
                                           const struct request *request,
                                           const struct failure *failure,
                                           const struct history *history)
{
    bool first_still_running =
        request->kind == REQUEST_KEYED_WRITE && history->outcome_unknown && failure->status == 409;
    return first_still_running ? classify_or(settings, failure, CLASS_TRANSIENT)
                               : classify(settings, failure);
}

static int32_t class_attempts(const struct settings *settings, enum failure_class class)
{
    int32_t own = settings->shapes[class].attempts;
    return own == INHERIT ? settings->attempts : own;
}

static int64_t deadline_ms(const struct settings *settings, const struct request *request,
                           const struct history *history, int64_t now_ms)
{
    int64_t first_failure_ms = history->failures > 0 ? history->first_failure_ms : now_ms;
    int64_t by_max_time = saturating_add(first_failure_ms, settings->max_time_ms);
    if (request->total_timeout_ms <= 0)
        return by_max_time;

    int32_t timeouts = MAX(1, class_attempts(settings, CLASS_TIMEOUT) - 1);
    int64_t allowed_ms = saturating_multiply(request->total_timeout_ms, timeouts);
    int64_t by_timeout = saturating_add(request->began_ms + TIMEOUT_GRACE_MS, allowed_ms);
    return MIN(by_max_time, by_timeout);
}

/* The server's wait and up to a fifth more, as far as `room_ms` allows, so that those who were
 * turned away together do not return together. */
static int64_t spread_server_wait(int64_t wait_ms, int64_t room_ms, uint32_t random)
{
    if (wait_ms >= room_ms)
        return wait_ms;
    int64_t extra_ms = MIN(wait_ms / SERVER_WAIT_SPREAD_DIVISOR, room_ms - wait_ms);
    return backoff_between(wait_ms, wait_ms + extra_ms, random);
}

/* The first reason against a retry that does not depend on the time, or REASON_COUNT. */
static enum abort_reason objection(const struct settings *settings, const struct request *request,
                                   const struct failure *failure, const struct history *history,
                                   enum failure_class class)
{
    if (class == CLASS_PERSISTENT)
        return REASON_PERSISTENT;
    if (request->kind == REQUEST_UNSAFE &&
        (history->outcome_unknown || !declared_unapplied(settings, failure)))
        return REASON_NOT_IDEMPOTENT;
    if (failure->delivered)
        return REASON_DELIVERED;
    if (!failure->replayable)
        return REASON_NOT_REPLAYABLE;
    if (history->failures >= settings->attempts - 1 ||
        history->class_failures[class] >= class_attempts(settings, class) - 1)
        return REASON_ATTEMPTS;
    return REASON_COUNT;
}

struct verdict verdict_take(const struct settings *settings, const struct request *request,
                            const struct failure *failure, const struct history *history,
                            int64_t now_ms, uint32_t random)
{
    struct verdict verdict = {
        .class = class_in_context(settings, request, failure, history),
        .deadline_ms = deadline_ms(settings, request, history, now_ms),
        .leaves_doubt = leaves_doubt(settings, request, failure),
        .misleading = history->outcome_unknown && reads_as_refusal(request, failure),
    };
    verdict.outcome_unknown = history->outcome_unknown || verdict.leaves_doubt;

    enum abort_reason reason = objection(settings, request, failure, history, verdict.class);
    if (reason != REASON_COUNT) {
        verdict.reason = reason;
        return verdict;
    }

    int64_t room_ms = verdict.deadline_ms - now_ms;
    /* A good reply's headers can name a reset too, but they do not explain why it was cut. */
    int64_t asked_ms =
        failure->status >= 400 ? server_wait_ms(failure->headers, &failure->calendar) : 0;
    verdict.delay_ms = asked_ms > 0 ? spread_server_wait(asked_ms, room_ms, random)
                                    : backoff_delay_ms(settings, verdict.class, history, random);
    verdict.retry = verdict.delay_ms <= room_ms;
    verdict.reason = REASON_DEADLINE;
    return verdict;
}

void history_add(struct history *history, const struct verdict *verdict, int64_t now_ms)
{
    if (history->failures == 0)
        history->first_failure_ms = now_ms;
    history->failures++;
    history->class_failures[verdict->class]++;
    history->last_wait_ms = verdict->delay_ms;
    history->outcome_unknown = history->outcome_unknown || verdict->outcome_unknown;
}

void history_restart(struct history *history)
{
    *history = (struct history){.outcome_unknown = history->outcome_unknown};
}

const char *reason_name(enum abort_reason reason)
{
    static const char names[REASON_COUNT][16] = {
        [REASON_PERSISTENT] = "persistent", [REASON_NOT_IDEMPOTENT] = "not_idempotent",
        [REASON_DELIVERED] = "delivered",   [REASON_NOT_REPLAYABLE] = "not_replayable",
        [REASON_ATTEMPTS] = "attempts",     [REASON_DEADLINE] = "deadline",
        [REASON_BUDGET] = "budget",         [REASON_CANCELLED] = "cancelled",
    };
    return names[reason];
}
