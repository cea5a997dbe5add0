#include "shim/transfer/call.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shim/policy/codes.h"
#include "shim/process/process.h"
#include "shim/transfer/attempt.h"
#include "shim/transfer/judge.h"
#include "shim/transfer/outcome.h"
#include "shim/transfer/output.h"
#include "shim/transfer/overlay.h"
#include "shim/transfer/progress.h"
#include "shim/transfer/release.h"
#include "shim/transfer/report.h"
#include "shim/transfer/resume.h"
#include "shim/transfer/upload.h"

enum {
    /* Just under the second that curl_easy_perform sleeps between progress calls. */
    DRAIN_LIMIT_MS = 900,
    PROGRESS_INTERVAL_MS = 80,
};

/* Through an HTTP proxy, libcurl would send a body to an FTP URL as a POST. */
static bool is_plain_download(const struct handle *handle)
{
    return !handle->options.upload && handle->options.body == BODY_NONE &&
           !handle->options.ftp_commands && !handle->texts[TEXT_VERB].length;
}

void call_pass_through(struct handle *handle)
{
    stand_in_clear(&handle->stand_in);
    overlay_remove(handle, GROUP_OUTPUT);
    handle->passed_through = true;
}

bool call_begin(struct handle *handle)
{
    const int64_t now_ms = clock_monotonic_ms();
    if (handle->options.incomplete || handle->options.connect_only || !route_find(handle, now_ms) ||
        (route_is_ftp(&handle->route) && !is_plain_download(handle))) {
        call_pass_through(handle);
        return false;
    }
    stand_in_clear(&handle->stand_in);
    handle->call.phase = PHASE_ATTEMPT;
    handle->call.attempts = 1;
    handle->call.began_ms = now_ms;
    account_count_call(&handle->route.account, now_ms);
    attempt_prepare_first(handle);
    return true;
}

static enum step finish(struct handle *handle, CURLcode result)
{
    handle->result = result;
    attempt_clean_up(handle);
    return STEP_DONE;
}

/* For an end that is not the last attempt's own. */
static enum step finish_as(struct handle *handle, CURLcode result, const char *text)
{
    stand_in_hide_attempt(&handle->stand_in);
    output_error_text(handle, text ? text : handle->libcurl->easy_strerror(result));
    return finish(handle, result);
}

static void abort_for(struct handle *handle, enum abort_reason reason)
{
    handle->call.verdict.retry = false;
    handle->call.verdict.reason = reason;
    report(handle, EVENT_ABORT);
}

static enum step cancel(struct handle *handle)
{
    abort_for(handle, REASON_CANCELLED);
    return finish_as(handle, CURLE_ABORTED_BY_CALLBACK, "Callback aborted");
}

static enum step finish_failed_resume(struct handle *handle)
{
    const struct resume_error error = resume_error(handle->call.resume);
    return finish_as(handle, error.code, error.text);
}

enum step call_give_up(struct handle *handle, enum abort_reason reason)
{
    abort_for(handle, reason);
    if (handle->call.resume)
        return finish_failed_resume(handle);
    return finish_as(handle, CURLE_SEND_FAIL_REWIND, "The request could not be sent again");
}

void call_drop(struct handle *handle)
{
    const struct call *call = &handle->call;
    if (call->phase == PHASE_IDLE)
        return;
    if (call->phase == PHASE_WAIT || call_is_draining(call)) {
        abort_for(handle, REASON_CANCELLED);
        stand_in_hide_attempt(&handle->stand_in);
    }
    finish(handle, CURLE_ABORTED_BY_CALLBACK);
}

bool call_is_draining(const struct call *call)
{
    return call->phase == PHASE_ATTEMPT && call->wake_ms;
}

void call_drain(struct handle *handle)
{
    struct call *call = &handle->call;
    call->wake_ms = clock_monotonic_ms() + DRAIN_LIMIT_MS;
    if (call->wake_ms > call->verdict.deadline_ms)
        call->wake_ms = call->verdict.deadline_ms;
    stand_in_hide_attempt(&handle->stand_in);
    /* No other callback runs while the body is silent. */
    overlay_apply(handle, GROUP_PROGRESS);
    multi_review(handle);
}

void call_note_reply(struct handle *handle)
{
    if (handle->call.attempt.silence_limited && outcome_reply_is_final(handle)) {
        handle->call.attempt.silence_limited = false;
        overlay_remove(handle, GROUP_LOW_SPEED);
    }
}

OUT_OF_LINE void call_options_changed(struct handle *handle, unsigned groups)
{
    if (groups & GROUP_REQUEST)
        handle->call.request_changed = true;
    /* The old list's entries, which ours points to, may be freed now. */
    if (groups & handle->overlaid & GROUP_HEADERS && !header_list_apply(handle))
        overlay_remove(handle, GROUP_HEADERS);

    if (groups & (GROUP_READ | GROUP_SEEK) && handle->overlaid & GROUP_READ)
        upload_watch_seeks(handle);

    unsigned wanted = handle->overlaid;
    if (!route_is_ftp(&handle->route))
        wanted |= GROUP_ECHO;
    overlay_apply(handle, groups & wanted);
    if (groups & GROUP_ECHO)
        handle->gate.reply.shortcut = SHORTCUT_NONE;
    if (groups & GROUP_PROGRESS)
        multi_review(handle);
}

static enum step sleep_until(struct handle *handle, int64_t due_ms, int64_t now_ms)
{
    struct call *call = &handle->call;
    const bool ticks = progress_is_wanted(&handle->options) || call->paused & CURLPAUSE_RECV;
    const int64_t tick_ms = now_ms + PROGRESS_INTERVAL_MS;
    call->wake_ms = ticks && tick_ms < due_ms ? tick_ms : due_ms;
    return STEP_WAIT;
}

/* A reply that was still held when libcurl finished. */
static enum step release_and_finish(struct handle *handle)
{
    struct call *call = &handle->call;
    call->phase = PHASE_RELEASE;
    const enum flow flow = release_held(handle);
    if (call->phase == PHASE_IDLE)
        return STEP_DONE;
    if (flow == FLOW_ON)
        return finish(handle, handle->result);
    if (flow == FLOW_STOP) {
        output_error_text(handle, "Failure writing output to destination");
        return finish(handle, CURLE_WRITE_ERROR);
    }
    call->paused |= CURLPAUSE_RECV;
    return sleep_until(handle, INT64_MAX, clock_monotonic_ms());
}

/* libcurl would have stopped at the end of the headers, had the verdict not needed the body. */
static CURLcode fail_on_error(struct handle *handle)
{
    char text[sizeof "The requested URL returned error: -2147483648"];
    (void)snprintf(text, sizeof text, "The requested URL returned error: %d",
                   handle->gate.reply.status);
    output_error_text(handle, text);
    handle->gate.body.length = 0;
    handle->stand_in.body_withheld = true;
    return CURLE_HTTP_RETURNED_ERROR;
}

static enum step deliver(struct handle *handle, CURLcode code)
{
    const bool headers_were_cut = handle->gate.reply.in_block && !handle->call.attempt.cut;
    if (handle->overlaid & GROUP_FAIL && !headers_were_cut)
        code = fail_on_error(handle);
    if (handle->gate.reply.treatment == TREAT_HOLD)
        release_grant(&handle->gate);
    handle->result = code;
    handle->call.due_ms = clock_monotonic_ms();
    return release_and_finish(handle);
}

static void remember_doubt(struct handle *handle)
{
    struct call *call = &handle->call;
    if (call->doubt_code && code_fails_to_connect(call->attempt.code)) /* it would pass for "no" */
        return;
    const bool had_reply = call->attempt.status >= 400;
    const char *text = had_reply ? NULL : handle->options.error_buffer;
    call->doubt_code = had_reply ? CURLE_GOT_NOTHING : (CURLcode)call->attempt.code;
    free(call->doubt_text);
    call->doubt_text = text ? strndup(text, CURL_ERROR_SIZE - 1) : NULL;
}

static enum step begin_wait(struct handle *handle)
{
    struct call *call = &handle->call;
    report(handle, EVENT_RETRY);
    if (call->verdict.leaves_doubt)
        remember_doubt(handle);
    if (call->resume)
        resume_suspend(handle);
    else
        stand_in_count_interim_headers(handle);
    stand_in_hide_attempt(&handle->stand_in);
    output_error_text(handle, "");
    gate_reset(&handle->gate);
    /* Thousands of transfers can wait at once. */
    buffer_free(&handle->gate.block);
    call->phase = PHASE_WAIT;
    return sleep_until(handle, call->due_ms, clock_monotonic_ms());
}

static enum step follow_verdict(struct handle *handle, CURLcode code)
{
    struct call *call = &handle->call;
    const bool enforcing = handle->route.settings->mode == MODE_ENFORCE;
    if (call->verdict.retry && enforcing)
        return begin_wait(handle);

    report(handle, call->verdict.retry ? EVENT_RETRY : EVENT_ABORT);
    if (!enforcing)
        return finish(handle, code);
    if (call->resume)
        return finish_failed_resume(handle);
    if (!call->verdict.misleading)
        return deliver(handle, code);
    stand_in_count_interim_headers(handle);
    return finish_as(handle, call->doubt_code, call->doubt_text);
}

static void note_recovery(struct handle *handle)
{
    account_return_token(&handle->route.account);
    report(handle, EVENT_RECOVERED);
    handle->stand_in.recovered = true;
    /* libcurl 8.7 complains of the failed attempt's connection when it next finds it dead. */
    output_error_text(handle, "");
}

static enum step succeed(struct handle *handle)
{
    if (handle->call.attempts == 1)
        account_credit_success(&handle->route.account);
    else
        note_recovery(handle);
    if (handle->gate.reply.treatment == TREAT_HOLD) /* FTP's last word can be a harmless 4xx */
        return deliver(handle, CURLE_OK);
    return finish(handle, CURLE_OK);
}

static enum step weigh_attempt(struct handle *handle, CURLcode code)
{
    struct call *call = &handle->call;
    struct attempt *attempt = &call->attempt;
    if (attempt->cancelled)
        return cancel(handle);
    if (attempt->diverged)
        return call_give_up(handle, REASON_NOT_REPLAYABLE);
    if (attempt->stalled && code == CURLE_ABORTED_BY_CALLBACK) {
        code = CURLE_OPERATION_TIMEDOUT;
        output_error_text(handle, "Operation too slow. No data moved within the stall timeout");
    }
    if (code_is_programs_own((int)code) && !attempt->cut && !call_is_draining(call))
        return finish(handle, code);

    if (attempt->judged) {
        attempt->code = attempt->cut ? CURLE_OK : (int)code;
        return follow_verdict(handle, code);
    }
    attempt->status = outcome_status(handle, code);
    if (call->resume)
        code = resume_conclude(handle, code);
    attempt->code = (int)code;
    if (code == CURLE_OK && attempt->status < 400)
        return succeed(handle);
    judge_attempt(handle);
    return follow_verdict(handle, code);
}

OUT_OF_LINE static enum step end_eventful_attempt(struct handle *handle, CURLcode code)
{
    if (handle->call.phase == PHASE_IDLE) { /* passed through, or reset by a callback */
        handle->result = code;
        return STEP_DONE;
    }
    const int saved_errno = errno;
    const enum step step = weigh_attempt(handle, code);
    errno = saved_errno;
    return step;
}

enum step call_attempt_ended(struct handle *handle, CURLcode code)
{
    const struct reply *reply = &handle->gate.reply;
    if (code != CURLE_OK || handle->call.attempts != 1 || reply->status >= 400 ||
        reply->treatment != TREAT_PASS)
        return end_eventful_attempt(handle, code);
    account_credit_success(&handle->route.account);
    return finish(handle, CURLE_OK);
}

static enum step begin_retry(struct handle *handle)
{
    struct call *call = &handle->call;
    if (!attempt_prepare_retry(handle))
        return call_give_up(handle, REASON_NOT_REPLAYABLE);
    call->phase = PHASE_ATTEMPT;
    call->attempts++;
    call->wake_ms = 0;
    return STEP_ATTEMPT;
}

/* As in libcurl, the program's timeout runs on while it pauses. */
static bool paused_too_long(const struct handle *handle, int64_t now_ms)
{
    const long timeout_ms = handle->options.timeout_ms;
    return timeout_ms > 0 && now_ms - handle->call.due_ms >= timeout_ms;
}

static enum step end_wait(struct handle *handle, CURLcode result)
{
    if (handle->call.phase == PHASE_WAIT) {
        if (result == CURLE_ABORTED_BY_CALLBACK)
            return cancel(handle);
        abort_for(handle, REASON_DEADLINE);
    }
    output_error_text(handle, handle->libcurl->easy_strerror(result));
    return finish(handle, result);
}

OUT_OF_LINE enum step call_wake(struct handle *handle)
{
    const struct call *call = &handle->call;
    if (call->phase != PHASE_IDLE && progress_tick(handle) && call->phase != PHASE_IDLE)
        return end_wait(handle, CURLE_ABORTED_BY_CALLBACK);
    if (call->phase == PHASE_IDLE) /* the handle was reset */
        return STEP_DONE;

    const int64_t now_ms = clock_monotonic_ms();
    if (call->paused & CURLPAUSE_RECV)
        return paused_too_long(handle, now_ms) ? end_wait(handle, CURLE_OPERATION_TIMEDOUT)
                                               : sleep_until(handle, INT64_MAX, now_ms);
    if (call->phase == PHASE_RELEASE)
        return release_and_finish(handle);
    return now_ms < call->due_ms ? sleep_until(handle, call->due_ms, now_ms) : begin_retry(handle);
}
