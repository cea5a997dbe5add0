#include "shim/transfer/judge.h"

#include <errno.h>
#include <string.h>

#include "shim/process/process.h"
#include "shim/transfer/header_list.h"
#include "shim/transfer/outcome.h"
#include "shim/transfer/resume.h"
#include "shim/transfer/upload.h"

enum { HEADWAY_BYTES = 64 * 1024 };

/* CURLINFO_EFFECTIVE_METHOD, which is newer than some headers. */
static const CURLINFO EFFECTIVE_METHOD = (CURLINFO)(CURLINFO_STRING + 58);

struct request_marks judge_marks(const struct handle *handle)
{
    struct request_marks marks = {.conditional = handle->options.if_unmodified};
    for (const struct curl_slist *entry = handle->options.headers; entry; entry = entry->next)
        request_note_header(&marks, handle->route.settings, entry->data);
    return marks;
}

static enum request_kind kind_of(const struct handle *handle, const char *method)
{
    const struct settings *settings = handle->route.settings;
    /* libcurl does not read the header list for FTP, so the program may have freed it. */
    if (route_is_ftp(&handle->route))
        return request_kind(settings, "GET", (struct request_marks){0});
    struct request_marks marks = judge_marks(handle);
    if (handle->call.injected_key[0] ||
        (settings->mode == MODE_OBSERVE && request_wants_key(settings, method, marks)))
        marks.keyed = true;
    return request_kind(settings, method, marks);
}

bool judge_could_retry(const struct handle *handle)
{
    const struct settings *settings = handle->route.settings;
    return request_has_exceptions(settings) ||
           kind_of(handle, options_method(handle)) != REQUEST_UNSAFE;
}

/* libcurl forgets a POST that a redirect turned into GET, but it never invents one. */
static const char *method_sent(const struct handle *handle)
{
    const char *effective = NULL;
    handle->libcurl->easy_getinfo(handle->easy, EFFECTIVE_METHOD, &effective);
    return effective && strcmp(effective, "POST") == 0 ? "POST" : options_method(handle);
}

static struct request describe_request(const struct handle *handle)
{
    const char *method = method_sent(handle);
    return (struct request){
        .kind = kind_of(handle, method),
        .is_delete = strcmp(method, "DELETE") == 0,
        .began_ms = handle->call.began_ms,
        .total_timeout_ms = handle->options.timeout_ms,
    };
}

/* The first failure after the program has seen some of the reply can begin a resume. */
static bool is_past_retrying(struct handle *handle)
{
    const struct call *call = &handle->call;
    if (call->resume)
        return resume_is_refused(call->resume);
    return outcome_was_shown(handle, call->attempt.status) && !resume_begin(handle);
}

static struct failure describe_failure(struct handle *handle)
{
    const struct attempt *attempt = &handle->call.attempt;
    const struct gate *gate = &handle->gate;
    const bool has_error_block = attempt->status >= 400 && attempt->status == gate->reply.status;
    const bool unsent = outcome_is_unsent(handle, (CURLcode)attempt->code);
    return (struct failure){
        .code = attempt->code,
        .status = attempt->status,
        .ftp = route_is_ftp(&handle->route) && !gate->reply.status,
        .headers = has_error_block ? buffer_span(&gate->block) : (struct span){"", 0},
        .body = buffer_span(&gate->body),
        .calendar = outcome_calendar(handle),
        .unsent = unsent,
        .redirected = handle_real_number(handle, CURLINFO_REDIRECT_COUNT) > 0,
        .delivered = is_past_retrying(handle),
        .replayable = !handle->call.request_changed && !header_list_was_edited(handle) &&
                      upload_is_replayable(handle, unsent),
    };
}

/* A download that keeps moving may be cut any number of times. */
static void credit_headway(struct handle *handle)
{
    struct call *call = &handle->call;
    if (call->delivered_bytes - call->credited_bytes < HEADWAY_BYTES)
        return;
    call->credited_bytes = call->delivered_bytes;
    history_restart(&call->history);
    if (call->attempts > 1)
        account_return_token(&handle->route.account);
}

/* The kill switch is the one setting that reaches a call in flight. */
static bool is_still_enabled(int64_t now_ms)
{
    struct config_lease latest = {0};
    config_lease_renew(&latest, now_ms);
    const bool enabled = !latest.config || config_enabled(latest.config);
    config_lease_release(&latest);
    return enabled;
}

/* Rewinding comes last, because libcurl may still be reading the body of an attempt that is not
 * retried. */
static bool secure_retry(struct handle *handle, int64_t now_ms, enum abort_reason *refusal)
{
    struct account *account = &handle->route.account;
    if (!is_still_enabled(now_ms)) {
        *refusal = REASON_CANCELLED;
        return false;
    }
    if (!account_take_token(account, now_ms)) {
        *refusal = REASON_BUDGET;
        return false;
    }
    if (handle->route.settings->mode == MODE_ENFORCE && !upload_rewind(handle)) {
        account_return_token(account);
        *refusal = REASON_NOT_REPLAYABLE;
        return false;
    }
    return true;
}

void judge_attempt(struct handle *handle)
{
    struct call *call = &handle->call;
    const bool was_resuming = call->resume;
    const int64_t now_ms = clock_monotonic_ms();
    const struct request request = describe_request(handle);
    const struct failure failure = describe_failure(handle);
    if (!failure.delivered)
        credit_headway(handle);

    struct verdict verdict = verdict_take(handle->route.settings, &request, &failure,
                                          &call->history, now_ms, random_jitter());
    verdict.retry = verdict.retry && secure_retry(handle, now_ms, &verdict.reason);
    if (verdict.retry) {
        history_add(&call->history, &verdict, now_ms);
        /* The clock rounds down, and a server's wait is never cut short. */
        call->due_ms = now_ms + verdict.delay_ms + (verdict.delay_ms > 0);
    } else if (was_resuming && verdict.reason == REASON_PERSISTENT) {
        verdict.reason = REASON_DELIVERED;
    } else if (call->resume && !was_resuming) {
        resume_end(handle);
    }
    call->verdict = verdict;
    call->attempt.judged = true;
}

const struct verdict *judge_reply(struct handle *handle)
{
    const int saved_errno = errno;
    handle->call.attempt.status = handle->gate.reply.status;
    handle->call.attempt.code = CURLE_OK;
    judge_attempt(handle);
    errno = saved_errno;
    return &handle->call.verdict;
}
