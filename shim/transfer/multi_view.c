#include "shim/transfer/multi_view.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <string.h>

#include "shim/process/process.h"
#include "shim/transfer/handle.h"

enum { SPINNING_TURNS_PER_MS = 32, BRAKE_MS = 10 };

long multi_merge_timeout(const struct multi *multi, long timeout_ms)
{
    const struct appointment *first = timetable_first(&multi->timetable);
    if (!first)
        return timeout_ms;
    int64_t left_ms = first->at_ms - clock_monotonic_ms();
    if (left_ms < 0)
        left_ms = 0;
    if (left_ms > INT_MAX)
        left_ms = INT_MAX;
    return timeout_ms < 0 || left_ms < timeout_ms ? (long)left_ms : timeout_ms;
}

CURLMcode multi_timeout(const struct multi *multi, long *timeout_ms)
{
    const CURLMcode code = multi->libcurl->multi_timeout(multi->real, timeout_ms);
    if (code == CURLM_OK)
        *timeout_ms = multi_merge_timeout(multi, *timeout_ms);
    return code;
}

/* A negative one is left for libcurl to refuse. */
static int shorten(const struct multi *multi, int timeout_ms)
{
    return timeout_ms < 0 ? timeout_ms : (int)multi_merge_timeout(multi, timeout_ms);
}

OUT_OF_LINE CURLMcode multi_poll(const struct multi *multi, struct curl_waitfd *extra,
                                 unsigned extra_count, int timeout_ms, int *ready)
{
    return multi->libcurl->multi_poll(multi->real, extra, extra_count, shorten(multi, timeout_ms),
                                      ready);
}

/* With no socket to watch, curl_multi_wait returns at once, and the program would spin. */
static void sleep_instead(const struct multi *multi, int64_t until_ms)
{
    long due_ms = 0;
    multi_timeout(multi, &due_ms);
    const int64_t left_ms = until_ms - clock_monotonic_ms();
    const int saved_errno = errno;
    if (left_ms > 0 && due_ms > 0)
        poll(NULL, 0, (int)(left_ms < due_ms ? left_ms : due_ms));
    errno = saved_errno;
}

OUT_OF_LINE void multi_brake(struct multi *multi)
{
    const int64_t now_ms = clock_monotonic_ms();
    if (now_ms != multi->idle_turns_at_ms) {
        multi->idle_turns_at_ms = now_ms;
        multi->idle_turns = 0;
    }
    if (++multi->idle_turns >= SPINNING_TURNS_PER_MS)
        sleep_instead(multi, now_ms + BRAKE_MS);
}

CURLMcode multi_wait(const struct multi *multi, struct curl_waitfd *extra, unsigned extra_count,
                     int timeout_ms, int *ready)
{
    const bool only_waiting =
        multi->stage_counts[STAGE_WAITING] && !multi->real_running_count && !extra_count;
    const int64_t until_ms = only_waiting ? clock_monotonic_ms() + timeout_ms : 0;
    int ready_count = 0;
    const CURLMcode code = multi->libcurl->multi_wait(multi->real, extra, extra_count,
                                                      shorten(multi, timeout_ms), &ready_count);
    if (code != CURLM_OK)
        return code;
    if (only_waiting && !ready_count)
        sleep_instead(multi, until_ms);
    if (ready)
        *ready = ready_count;
    return CURLM_OK;
}

CURL **multi_get_handles(const struct multi *multi)
{
    const struct libcurl *libcurl = multi->libcurl;
    CURL **attached = libcurl->multi_get_handles(multi->real);
    if (!attached || !multi->detached_count)
        return attached;
    size_t count = 0;
    while (attached[count])
        count++;

    /* The program frees it with curl_free, and printing is libcurl's one way to allocate. */
    const size_t bytes = (count + (size_t)multi->detached_count + 1) * sizeof *attached;
    CURL **all = (void *)libcurl->maprintf("%*s", (int)bytes, " ");
    if (all) {
        CURL **end = mempcpy(all, attached, count * sizeof *attached);
        for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
            for (const struct handle *each = multi->stages[stage]; each; each = each->member.next)
                if (each->member.detached)
                    *end++ = each->easy;
        *end = NULL;
    }
    libcurl->free(attached);
    return all;
}

CURLMcode multi_get_offt(const struct multi *multi, CURLMinfo_offt info, curl_off_t *value)
{
    const CURLMcode code = multi->libcurl->multi_get_offt(multi->real, info, value);
    if (code != CURLM_OK)
        return code;
    const int waiting_count = multi->stage_counts[STAGE_WAITING];
    const int unread_count =
        multi->stage_counts[STAGE_FINISHED] + multi->stage_counts[STAGE_UNREAD];
    if (info == CURLMINFO_XFERS_CURRENT)
        *value += multi->detached_count;
    else if (info == CURLMINFO_XFERS_RUNNING)
        *value += waiting_count;
    else if (info == CURLMINFO_XFERS_DONE && *value < unread_count) /* 8.16 counts them itself */
        *value = unread_count;
    else if (info == CURLMINFO_XFERS_ADDED)
        *value -= multi->retry_count;
    return CURLM_OK;
}
