#include <criterion/criterion.h>
#include <string.h>

#include "tests/unit/policy_fixture.h"

enum { BEGAN_MS = 5000 };

/* One call on a fake clock, which only the waits and the test move. */
struct call {
    const struct settings *settings;
    struct request request;
    struct history history;
    struct verdict verdict;
    int64_t now_ms;
    uint32_t random;
};

static struct call call_under(const struct settings *settings, enum request_kind kind)
{
    return (struct call){settings, {.kind = kind, .began_ms = BEGAN_MS}, .now_ms = BEGAN_MS};
}

static struct call call_of(const char *config, enum request_kind kind)
{
    return call_under(settings_from(config), kind);
}

/* "retry", or the reason for the abort. */
static const char *meet(struct call *call, struct failure failure)
{
    call->verdict = verdict_take(call->settings, &call->request, &failure, &call->history,
                                 call->now_ms, call->random);
    if (!call->verdict.retry)
        return reason_name(call->verdict.reason);
    history_add(&call->history, &call->verdict, call->now_ms);
    call->now_ms += call->verdict.delay_ms;
    return "retry";
}

static struct failure status(int number)
{
    return reply_failure(number, "", "");
}

static int attempts_against(const char *config, struct failure failure)
{
    struct call call = call_of(config, REQUEST_READ);
    while (strcmp(meet(&call, failure), "retry") == 0)
        continue;
    return call.history.failures + 1;
}

static struct verdict first_verdict(enum request_kind kind, struct failure failure)
{
    struct call call = call_of("", kind);
    meet(&call, failure);
    return call.verdict;
}

static struct verdict after_lost_reply(enum request_kind kind, bool is_delete, struct failure next)
{
    struct call call = call_of("", kind);
    call.request.is_delete = is_delete;
    must_str(meet(&call, code_failure(56)), "retry");
    meet(&call, next);
    return call.verdict;
}

Test(verdict, each_class_gets_its_attempts)
{
    must_int(attempts_against("", status(503)), 5);
    must_int(attempts_against("", status(429)), 5);
    must_int(attempts_against("", status(504)), 2);
    must_int(attempts_against("", status(500)), 2);
    must_int(attempts_against("", status(404)), 1);
    must_int(attempts_against("attempts = 1", status(503)), 1);
    must_int(attempts_against("attempts = 3\ntimeout.attempts = 9", status(504)), 3);
}

Test(verdict, a_class_counts_only_its_own_failures)
{
    struct call call = call_of("", REQUEST_READ);
    must_str(meet(&call, status(500)), "retry");
    must_str(meet(&call, status(504)), "retry");
    must_str(meet(&call, status(503)), "retry");
    must_str(meet(&call, code_failure(6)), "attempts");
}

Test(verdict, the_first_reason_that_applies_is_given)
{
    struct call call = call_of("attempts = 1\nmax_time = 1ms", REQUEST_UNSAFE);
    struct failure failure = {.status = 404, .delivered = true};
    must_str(meet(&call, failure), "persistent");
    failure.status = 503;
    must_str(meet(&call, failure), "not_idempotent");
    call.request.kind = REQUEST_READ;
    must_str(meet(&call, failure), "delivered");
    failure.delivered = false;
    must_str(meet(&call, failure), "not_replayable");
    failure.replayable = true;
    must_str(meet(&call, failure), "attempts");
    call.settings = settings_from("max_time = 1ms");
    must_str(meet(&call, failure), "deadline");
}

Test(verdict, max_time_runs_from_the_first_failure)
{
    struct call call = call_of("jitter = none\nmax_time = 3s", REQUEST_READ);
    call.now_ms += 60000;
    must_str(meet(&call, status(503)), "retry");
    must_str(meet(&call, status(503)), "retry");
    must_int(call.now_ms, call.verdict.deadline_ms);
    must_str(meet(&call, status(503)), "deadline");
}

Test(verdict, the_programs_timeout_sets_a_second_deadline)
{
    const struct {
        int attempts;
        int64_t timeout_ms, deadline_ms;
    } cases[] = {{1, 2000, 3000}, {2, 2000, 3000}, {4, 2000, 7000}, {4, INT64_MAX, 30000}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct call call =
            call_of(text_of("timeout.attempts = %d", cases[i].attempts), REQUEST_READ);
        call.request.total_timeout_ms = cases[i].timeout_ms;
        meet(&call, status(503));
        must_int(call.verdict.deadline_ms - BEGAN_MS, cases[i].deadline_ms);
    }
}

Test(verdict, headway_restarts_the_count_and_max_time_but_not_the_timeout)
{
    struct call call = call_of("attempts = 2\nmax_time = 2s", REQUEST_READ);
    call.request.total_timeout_ms = 10000;
    must_str(meet(&call, code_failure(18)), "retry");
    history_restart(&call.history);
    call.now_ms += 5000;
    must_str(meet(&call, code_failure(18)), "retry");
    history_restart(&call.history);
    call.now_ms += 5000;
    must_str(meet(&call, code_failure(18)), "deadline");
}

static int64_t wait_granted(const char *headers, uint32_t random)
{
    struct call call = call_of("max_delay = 20ms", REQUEST_READ);
    call.random = random;
    meet(&call, reply_failure(504, headers, ""));
    return call.verdict.retry ? call.verdict.delay_ms : -1;
}

Test(verdict, a_servers_wait_is_kept_in_full_or_not_begun)
{
    must_int(wait_granted("Retry-After: 10", 0), 10000);
    must_int(wait_granted("Retry-After: 10", UINT32_MAX), 12000);
    must_int(wait_granted("Retry-After: 29", UINT32_MAX), 30000);
    must_int(wait_granted("Retry-After: 30", UINT32_MAX), 30000);
    must_int(wait_granted("Retry-After: 30.001", 0), -1);
    must_int(wait_granted("Retry-After: 99999999999999999999", UINT32_MAX), -1);
    must_int(wait_granted("Retry-After: soon", 0), 250);
}

Test(verdict, a_cut_good_reply_gives_no_advice)
{
    struct failure cut = reply_failure(200, "Retry-After: 900\nx-should-retry: false", "");
    cut.code = 18;
    must(first_verdict(REQUEST_READ, cut).retry);
}

Test(verdict, a_keyless_request_is_retried_only_on_declared_proof)
{
    must(!first_verdict(REQUEST_UNSAFE, unsent_failure()).retry);
    must(!first_verdict(REQUEST_UNSAFE, reply_failure(503, "x-should-retry: true", "")).retry);

    struct call call = call_of("retry_keyless = unsent 429 502", REQUEST_UNSAFE);
    must_str(meet(&call, unsent_failure()), "retry");
    must_str(meet(&call, status(502)), "retry");
    must_str(meet(&call, status(429)), "retry");
    must_str(meet(&call, status(503)), "not_idempotent");
    must_str(meet(&call, code_failure(7)), "not_idempotent");
    struct failure after_redirect = status(429);
    after_redirect.redirected = true;
    must_str(meet(&call, after_redirect), "not_idempotent");
    call.history.outcome_unknown = true;
    must_str(meet(&call, status(429)), "not_idempotent");
}

Test(verdict, only_some_failures_of_a_write_leave_doubt)
{
    const struct failure doubtful[] = {
        code_failure(52), code_failure(28), code_failure(7), {.code = 18, .status = 201},
        status(408),      status(500),      status(502),     status(504),
        status(524)};
    for (size_t i = 0; i < COUNT_OF(doubtful); i++) {
        must(first_verdict(REQUEST_UNSAFE, doubtful[i]).outcome_unknown);
        must(first_verdict(REQUEST_IDEMPOTENT_WRITE, doubtful[i]).leaves_doubt);
        must(!first_verdict(REQUEST_READ, doubtful[i]).outcome_unknown);
    }
    const struct failure clear[] = {unsent_failure(),
                                    status(400),
                                    status(429),
                                    status(503),
                                    {.status = 502, .unsent = true},
                                    {.code = 56, .ftp = true}};
    for (size_t i = 0; i < COUNT_OF(clear); i++)
        must(!first_verdict(REQUEST_UNSAFE, clear[i]).outcome_unknown);
}

Test(verdict, a_conflict_after_doubt_means_the_first_attempt_still_runs)
{
    must(after_lost_reply(REQUEST_KEYED_WRITE, false, status(409)).retry);
    must(!after_lost_reply(REQUEST_IDEMPOTENT_WRITE, false, status(409)).retry);
    must(!first_verdict(REQUEST_KEYED_WRITE, status(409)).retry);
    struct verdict forbidden = after_lost_reply(
        REQUEST_KEYED_WRITE, false, reply_failure(409, "stripe-should-retry: false", ""));
    must(!forbidden.retry && forbidden.misleading);
}

Test(verdict, a_refusal_after_doubt_is_misleading)
{
    const struct failure refusals[] = {status(409), status(429), status(503), unsent_failure()};
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        struct verdict verdict = after_lost_reply(REQUEST_KEYED_WRITE, false, refusals[i]);
        must(verdict.misleading && verdict.outcome_unknown && !verdict.leaves_doubt);
        must(!after_lost_reply(REQUEST_IDEMPOTENT_WRITE, true, refusals[i]).misleading);
        must(!first_verdict(REQUEST_KEYED_WRITE, refusals[i]).misleading);
    }
    must(after_lost_reply(REQUEST_IDEMPOTENT_WRITE, true, status(404)).misleading);
    must(after_lost_reply(REQUEST_KEYED_WRITE, true, status(410)).misleading);
    must(!after_lost_reply(REQUEST_KEYED_WRITE, false, status(404)).misleading);
    must(!after_lost_reply(REQUEST_KEYED_WRITE, false, status(500)).misleading);
}

static struct settings any_settings(const struct settings *base, uint64_t *seed)
{
    const int64_t times_ms[] = {0, 1, 10, 1000, 30000, 86400000, INT64_MAX / 16};
    struct settings settings = *base;
    settings.attempts = 1 + (int32_t)(draw(seed) % 12);
    settings.max_time_ms = DRAW_FROM(seed, times_ms);
    settings.base_delay_ms = DRAW_FROM(seed, times_ms);
    settings.max_delay_ms = DRAW_FROM(seed, times_ms);
    settings.backoff = draw(seed) % 2;
    settings.jitter = draw(seed) % 5;
    return settings;
}

static struct failure any_failure(uint64_t *seed)
{
    const char *headers[] = {"", "", "", "Retry-After: 2", "x-should-retry: true"};
    const int statuses[] = {404, 409, 429, 429, 500, 502, 503, 503, 504};
    const struct failure choices[] = {
        unsent_failure(), code_failure(56),
        reply_failure(DRAW_FROM(seed, statuses), DRAW_FROM(seed, headers), "")};
    struct failure failure = DRAW_FROM(seed, choices);
    failure.delivered = draw(seed) % 30 == 0;
    failure.replayable = draw(seed) % 30 != 0;
    return failure;
}

static void check_promises(const struct call *call, const struct failure *failure, int64_t first_ms)
{
    must(failure->replayable && !failure->delivered);
    must(call->request.kind != REQUEST_UNSAFE || failure->unsent || failure->status == 429);
    must_between(call->history.failures, 1, call->settings->attempts - 1);
    must_between(call->history.class_failures[CLASS_TIMEOUT], 0, 1);
    must_int(call->history.class_failures[CLASS_PERSISTENT], 0);
    must_between(call->now_ms - first_ms, 0, call->settings->max_time_ms);
    must_at_least(call->verdict.delay_ms,
                  header_find(failure->headers, "Retry-After").data ? 2000 : 0);
    if (call->request.total_timeout_ms > 0)
        must_between(call->now_ms - BEGAN_MS, 0, call->request.total_timeout_ms + 1000);
}

Test(verdict, no_sequence_of_failures_breaks_a_promise)
{
    const struct settings *base = settings_from("retry_keyless = unsent 429");
    uint64_t seed = 3;
    int retries = 0;
    for (int round = 0; round < 30000; round++) {
        struct settings settings = any_settings(base, &seed);
        struct call call = call_under(&settings, draw(&seed) % 4);
        call.request.total_timeout_ms = draw(&seed) % 2 ? draw(&seed) % 10000 : 0;
        int64_t first_ms = call.now_ms += draw(&seed) % 500;
        for (;; retries++) {
            bool was_unknown = call.verdict.outcome_unknown;
            struct failure failure = any_failure(&seed);
            call.random = draw(&seed);
            meet(&call, failure);
            must(call.verdict.outcome_unknown || !was_unknown);
            if (!call.verdict.retry)
                break;
            check_promises(&call, &failure, first_ms);
            call.now_ms += draw(&seed) % 500;
        }
    }
    must_at_least(retries, 10000);
}
