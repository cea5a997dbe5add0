/* Drives calls for a multi handle.
 *
 * Between attempts a handle is detached from the real multi handle. It still counts as running,
 * and its due time is merged into every timeout. Completions reach the program through a queue of
 * ours, which is filled right after libcurl has run: by curl_multi_info_read it would be too late
 * to say that a transfer is still running. */
#pragma once

#include "shim/transfer/options.h"
#include "shim/transfer/registry.h"
#include "shim/transfer/timetable.h"

/* Where a handle stands in its multi handle. Each is a list. */
enum stage {
    STAGE_ADDED, /* its options may change until libcurl runs */
    STAGE_RUNNING,
    STAGE_WAITING,
    STAGE_FINISHED, /* to be announced */
    STAGE_UNREAD,
    STAGE_READ,
    STAGE_COUNT
};

struct handle;

/* Outside a multi handle, `multi` is NULL and `detached` false. */
struct member {
    struct multi *multi;
    enum stage stage;
    bool detached;
    struct handle *prev, *next;
    struct appointment appointment;
    CURLMsg message;
};

enum activity { ACTIVITY_NONE, ACTIVITY_LIBCURL, ACTIVITY_REDIAL };

struct multi {
    const struct libcurl *libcurl;
    CURLM *real;
    enum activity activity; /* whose code has called the program back */
    struct handle *stages[STAGE_COUNT];
    size_t member_count;
    struct timetable timetable;
    int stage_counts[STAGE_COUNT];
    int detached_count;
    int real_running_count;
    curl_off_t retry_count;

    /* How often curl_multi_fdset has had nothing to give within one millisecond. */
    int64_t idle_turns_at_ms;
    int idle_turns;

    /* Without memory for the queue, nothing more is retried and libcurl's own queue is used. */
    bool out_of_memory;
    CURLMsg *unqueued;

    bool owns_timer; /* the program's timer is not simply libcurl's */
    curl_multi_timer_callback timer;
    void *timer_data;
    curl_push_callback push;
    void *push_data;
    curl_notify_callback notify;
    void *notify_data;
    unsigned notifications; /* the enabled ones, as bits */
    CURL *notifier;         /* the handle of its own that libcurl names in them */
};

extern struct registry multis;

/* NULL for one that redial does not know, such as that inside curl_easy_perform. */
ALWAYS_INLINE struct multi *multi_find(const CURLM *real)
{
    return registry_find(&multis, real);
}

/* Each stands in for the libcurl call of the same name. */
CURLM *multi_init(const struct libcurl *libcurl);
CURLMcode multi_add_handle(struct multi *multi, CURL *easy);
CURLMcode multi_remove_handle(struct multi *multi, CURL *easy);
CURLMsg *multi_info_read(struct multi *multi, int *left);
CURLMcode multi_cleanup(struct multi *multi);

/* Round any call that makes libcurl run. If the first is false, the call is a recursive one, and
 * the second is left out. `running` is libcurl's count, and the result is the program's. */
bool multi_before_run(struct multi *multi);
int multi_after_run(struct multi *multi, int running);

/* For a handle whose call has changed outside the driver: paused, reset or draining. */
void multi_review(struct handle *handle);

/* Ends the handle's call and membership, if it has them. multi_update_timer should follow. */
void multi_dismiss(struct handle *handle);
