#include "shim/transfer/multi.h"

#include <stdlib.h>

#include "shim/process/process.h"
#include "shim/transfer/multi_callbacks.h"
#include "shim/transfer/roster.h"

struct registry multis;

CURLM *multi_init(const struct libcurl *libcurl)
{
    CURLM *real = libcurl->multi_init();
    struct multi *multi = real ? calloc(1, sizeof *multi) : NULL;
    if (!multi)
        return real;
    multi->libcurl = libcurl;
    multi->real = real;
    if (!registry_add(&multis, real, multi))
        free(multi);
    return real;
}

OUT_OF_LINE CURLMcode multi_add_handle(struct multi *multi, CURL *easy)
{
    struct handle *handle = handle_find(easy);
    /* From inside libcurl come its own handles, for pushes and DoH. */
    if (!handle || multi->activity == ACTIVITY_LIBCURL)
        return multi->libcurl->multi_add_handle(multi->real, easy);
    if (handle->member.multi || handle->call.phase != PHASE_IDLE)
        return CURLM_ADDED_ALREADY;
    if (multi->activity == ACTIVITY_REDIAL)
        return CURLM_RECURSIVE_API_CALL;

    /* First, because old libcurl lets the timer callback run the transfer at once. */
    roster_join(multi, handle, STAGE_ADDED);
    const CURLMcode code = multi->libcurl->multi_add_handle(multi->real, easy);
    if (code != CURLM_OK && handle->member.multi)
        roster_strike(handle);
    return code;
}

void multi_dismiss(struct handle *handle)
{
    if (handle->member.multi)
        roster_strike(handle);
    if (handle->call.phase != PHASE_IDLE)
        call_drop(handle);
}

OUT_OF_LINE CURLMcode multi_remove_handle(struct multi *multi, CURL *easy)
{
    struct handle *handle = handle_find(easy);
    if (!handle || handle->member.multi != multi) {
        if (handle && handle->member.detached)
            return CURLM_BAD_EASY_HANDLE;
        if (multi->unqueued && multi->unqueued->easy_handle == easy)
            multi->unqueued = NULL;
        return multi->libcurl->multi_remove_handle(multi->real, easy);
    }
    if (multi->activity == ACTIVITY_REDIAL ||
        (multi->activity == ACTIVITY_LIBCURL && handle->member.detached))
        return CURLM_RECURSIVE_API_CALL;

    const CURLMcode code =
        handle->member.detached ? CURLM_OK : multi->libcurl->multi_remove_handle(multi->real, easy);
    if (code == CURLM_OK) {
        multi_dismiss(handle);
        multi_update_timer(multi);
    }
    return code;
}

CURLMcode multi_cleanup(struct multi *multi)
{
    if (multi->activity == ACTIVITY_REDIAL)
        return CURLM_RECURSIVE_API_CALL;
    registry_remove(&multis, multi->real, multi);
    const CURLMcode code = multi->libcurl->multi_cleanup(multi->real);
    if (code != CURLM_OK) {
        registry_add(&multis, multi->real, multi);
        return code;
    }
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
        while (multi->stages[stage])
            multi_dismiss(multi->stages[stage]);
    buffer_free(&multi->timetable.heap);
    free(multi);
    return CURLM_OK;
}

static void wake_at(struct handle *handle, int64_t at_ms)
{
    struct multi *multi = handle->member.multi;
    multi->owns_timer = true;
    timetable_set(&multi->timetable, &handle->member.appointment, at_ms);
}

void multi_review(struct handle *handle)
{
    struct multi *multi = handle->member.multi;
    if (!multi)
        return;
    if (handle->member.stage == STAGE_WAITING) {
        /* In its own callback it has no appointment, and gets one afterwards. */
        if (handle->member.appointment.place)
            wake_at(handle, 0);
    } else if (call_is_draining(&handle->call)) {
        wake_at(handle, handle->call.wake_ms);
    } else {
        timetable_cancel(&multi->timetable, &handle->member.appointment);
    }
    multi_update_timer(multi);
}

static void detach(struct handle *handle)
{
    const struct multi *multi = handle->member.multi;
    if (!handle->member.detached &&
        multi->libcurl->multi_remove_handle(multi->real, handle->easy) == CURLM_OK)
        roster_set_detached(handle, true);
}

static void finish(struct handle *handle, CURLcode result)
{
    handle->member.message =
        (CURLMsg){.msg = CURLMSG_DONE, .easy_handle = handle->easy, .data.result = result};
    roster_move(handle, handle->member.multi->notifications ? STAGE_FINISHED : STAGE_UNREAD);
}

static enum step attach(struct handle *handle)
{
    struct multi *multi = handle->member.multi;
    if (multi->libcurl->multi_add_handle(multi->real, handle->easy) != CURLM_OK)
        return call_give_up(handle, REASON_CANCELLED);
    multi->retry_count++;
    roster_set_detached(handle, false);
    roster_move(handle, STAGE_RUNNING);
    return STEP_ATTEMPT;
}

static void take_step(struct handle *handle, enum step step)
{
    if (step == STEP_ATTEMPT)
        step = attach(handle);
    if (step == STEP_WAIT) {
        roster_move(handle, STAGE_WAITING);
        wake_at(handle, handle->call.wake_ms);
        detach(handle);
    } else if (step == STEP_DONE) {
        finish(handle, handle->result);
    }
}

static void keep_appointment(struct handle *handle)
{
    if (handle->member.stage == STAGE_WAITING) {
        take_step(handle, call_wake(handle));
        return;
    }
    /* An event loop would never run a transfer whose error body has gone silent. */
    handle->call.attempt.cut = true;
    detach(handle);
    take_step(handle, call_attempt_ended(handle, CURLE_ABORTED_BY_CALLBACK));
}

OUT_OF_LINE static void keep_appointments(struct multi *multi)
{
    /* From inside one of its callbacks libcurl would refuse to take a handle back. */
    long ignored_ms;
    if (multi->libcurl->multi_timeout(multi->real, &ignored_ms) != CURLM_OK)
        return;
    const int64_t now_ms = clock_monotonic_ms();
    struct appointment *first;
    while ((first = timetable_first(&multi->timetable)) && first->at_ms <= now_ms) {
        timetable_cancel(&multi->timetable, first);
        keep_appointment((void *)((char *)first - offsetof(struct handle, member.appointment)));
    }
}

static void begin_calls(struct multi *multi)
{
    const bool can_wait =
        !multi->out_of_memory && timetable_reserve(&multi->timetable, multi->member_count);
    struct handle *handle;
    while ((handle = multi->stages[STAGE_ADDED])) {
        roster_move(handle, STAGE_RUNNING);
        if (can_wait)
            call_begin(handle);
        else
            call_pass_through(handle);
    }
}

bool multi_before_run(struct multi *multi)
{
    if (multi->activity != ACTIVITY_NONE)
        return false;
    multi->activity = ACTIVITY_REDIAL;
    if (multi->stages[STAGE_ADDED])
        begin_calls(multi);
    if (multi->timetable.count)
        keep_appointments(multi);
    multi->activity = ACTIVITY_LIBCURL;
    return true;
}

/* The queue needs a place for every transfer's message, also one that redial has not followed. */
static struct handle *member_for(struct multi *multi, CURL *easy)
{
    struct handle *handle = handle_find(easy);
    if (!handle && (handle = handle_create(multi->libcurl, easy)))
        handle->options.incomplete = true;
    if (handle && !handle->member.multi)
        roster_join(multi, handle, STAGE_RUNNING);
    return handle;
}

static void collect_messages(struct multi *multi)
{
    int left = 1;
    CURLMsg *message;
    while (left && !multi->out_of_memory &&
           (message = multi->libcurl->multi_info_read(multi->real, &left))) {
        struct handle *handle = member_for(multi, message->easy_handle);
        if (handle) {
            timetable_cancel(&multi->timetable, &handle->member.appointment);
            const enum step step = call_attempt_ended(handle, message->data.result);
            if (step == STEP_DONE)
                finish(handle, handle->result);
            else
                take_step(handle, step);
        } else {
            multi->out_of_memory = true;
            multi->unqueued = message;
        }
    }
}

int multi_after_run(struct multi *multi, int running)
{
    multi->activity = ACTIVITY_REDIAL;
    collect_messages(multi);
    multi->activity = ACTIVITY_NONE;
    if (multi->stages[STAGE_FINISHED])
        running = multi_announce_finished(multi);
    multi->real_running_count = running;
    multi_update_timer(multi);
    return multi->real_running_count + multi->stage_counts[STAGE_WAITING];
}

OUT_OF_LINE static CURLMsg *read_without_queue(struct multi *multi, int *left)
{
    CURLMsg *message = multi->unqueued;
    multi->unqueued = NULL;
    if (!message)
        message = multi->libcurl->multi_info_read(multi->real, left);
    struct handle *handle = message ? handle_find(message->easy_handle) : NULL;
    if (handle && handle->member.multi == multi) {
        timetable_cancel(&multi->timetable, &handle->member.appointment);
        if (call_attempt_ended(handle, message->data.result) != STEP_DONE)
            call_give_up(handle, REASON_CANCELLED);
        message->data.result = handle->result;
    }
    return message;
}

OUT_OF_LINE CURLMsg *multi_info_read(struct multi *multi, int *left)
{
    *left = 0;
    if (multi->activity != ACTIVITY_NONE) /* as libcurl answers its callbacks */
        return NULL;
    struct handle *handle = multi->stages[STAGE_UNREAD];
    if (!handle)
        return multi->out_of_memory ? read_without_queue(multi, left) : NULL;
    roster_move(handle, STAGE_READ);
    *left = multi->stage_counts[STAGE_UNREAD];
    return &handle->member.message;
}
