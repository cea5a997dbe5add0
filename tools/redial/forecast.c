#include "tools/redial/forecast.h"

#include <sys/param.h>

#include "shim/policy/budget.h"

static bool has_no_tokens(const struct settings *settings)
{
    return settings->budget.enabled && settings->budget.tokens == 0;
}

/* From a bucket that was full when the call began, and that no other call draws on. */
static bool take_token(const struct settings *settings, uint64_t *bucket, int64_t now_ms)
{
    return !settings->budget.enabled || bucket_take(bucket, &settings->budget, now_ms);
}

/* The longest wait, were there no deadline. Enters it into the history. */
static int64_t take_longest_wait(const struct settings *settings, const struct request *request,
                                 const struct failure *failure, struct history *history)
{
    struct settings patient = *settings;
    patient.max_time_ms = INT64_MAX;
    struct request untimed = *request;
    untimed.total_timeout_ms = 0;
    struct verdict verdict = verdict_take(&patient, &untimed, failure, history, 0, UINT32_MAX);
    history_add(history, &verdict, 0);
    return verdict.delay_ms;
}

static int32_t count_with_longest_waits(const struct settings *settings,
                                        const struct request *request,
                                        const struct failure *failure)
{
    struct history history = {0};
    uint64_t bucket = 0;
    for (int64_t now_ms = 0;;) {
        struct verdict verdict =
            verdict_take(settings, request, failure, &history, now_ms, UINT32_MAX);
        if (!verdict.retry || !take_token(settings, &bucket, now_ms))
            return history.failures + 1;
        history_add(&history, &verdict, now_ms);
        now_ms += verdict.delay_ms;
    }
}

struct forecast forecast_make(const struct settings *settings, const struct request *request,
                              const struct failure *failure)
{
    struct forecast forecast = {.sure_attempts =
                                    count_with_longest_waits(settings, request, failure)};
    struct history shortest = {0}, longest = {0};
    struct time_range start = {0};
    uint64_t bucket = 0;
    for (forecast.attempts = 1;; forecast.attempts++) {
        struct verdict verdict =
            verdict_take(settings, request, failure, &shortest, start.least_ms, 0);
        if (forecast.attempts == 1)
            forecast.class = verdict.class;
        if (!verdict.retry || !take_token(settings, &bucket, start.most_ms)) {
            forecast.reason = verdict.retry ? REASON_BUDGET : verdict.reason;
            forecast.outcome_unknown = verdict.outcome_unknown;
            return forecast;
        }
        history_add(&shortest, &verdict, start.least_ms);
        int64_t longest_ms = take_longest_wait(settings, request, failure, &longest);
        struct time_range wait = {verdict.delay_ms,
                                  MIN(longest_ms, verdict.deadline_ms - start.least_ms)};
        start.least_ms += wait.least_ms;
        start.most_ms = MIN(start.most_ms + wait.most_ms, verdict.deadline_ms);
        if (forecast.row_count < FORECAST_ROWS)
            forecast.row_count++;
        forecast.retries[forecast.row_count - 1] =
            (struct forecast_retry){forecast.attempts + 1, wait, start};
    }
}

static bool may_ever_retry(const struct settings *settings, const struct request *request)
{
    bool has_exception = request_has_exceptions(settings);
    return !has_no_tokens(settings) && (request->kind != REQUEST_UNSAFE || has_exception);
}

static int64_t tighter_limit(int64_t a_ms, int64_t b_ms)
{
    return a_ms && b_ms ? MIN(a_ms, b_ms) : MAX(a_ms, b_ms);
}

struct worst_case forecast_worst_case(const struct settings *settings,
                                      const struct request *request)
{
    struct worst_case worst = {
        .attempts = may_ever_retry(settings, request) ? settings->attempts : 1,
        .attempt_ms = tighter_limit(request->total_timeout_ms, settings->attempt_timeout_ms),
    };
    worst.total_ms = worst.attempt_ms;
    if (worst.attempt_ms && worst.attempts > 1) {
        /* The first attempt fails as late as it can, and a server's wait fills the deadline. */
        struct failure failure = {.status = 503, .replayable = true};
        worst.total_ms +=
            verdict_take(settings, request, &failure, &(struct history){0}, worst.attempt_ms, 0)
                .deadline_ms;
    }
    return worst;
}
