#include "shim/transfer/multi_callbacks.h"

#include "shim/transfer/multi_view.h"
#include "shim/transfer/roster.h"

static int on_timer(CURLM *real, long timeout_ms, void *user)
{
    const struct multi *multi = user;
    if (multi->owns_timer && multi->activity != ACTIVITY_NONE)
        return 0; /* multi_update_timer follows */
    return multi->timer(real, multi_merge_timeout(multi, timeout_ms), multi->timer_data);
}

void multi_update_timer(struct multi *multi)
{
    long timeout_ms;
    /* libcurl is asked each time, since it does not repeat a deadline that has not changed. */
    if (!multi->owns_timer || multi->activity != ACTIVITY_NONE ||
        multi_timeout(multi, &timeout_ms) != CURLM_OK)
        return;
    multi->owns_timer = multi->timetable.count;
    /* Programs written for older libcurl answer a timeout of 0 by running the multi at once. */
    if (multi->timer)
        multi->timer(multi->real, timeout_ms, multi->timer_data);
}

/* libcurl has made `pushed` as a copy of `parent`, and closes it by itself if it is refused. */
static int on_push(CURL *parent, CURL *pushed, size_t header_count,
                   struct curl_pushheaders *headers, void *user)
{
    const struct multi *multi = user;
    const struct handle *original = handle_find(parent);
    struct handle *copy = original ? handle_adopt_copy(original, pushed) : NULL;
    if (copy) /* libcurl has changed its URL */
        copy->options.incomplete = true;
    const int answer = multi->push(parent, pushed, header_count, headers, multi->push_data);
    if (copy && answer != CURL_PUSH_OK)
        handle_forget(copy);
    return answer;
}

static void on_notification(CURLM *real, unsigned notification, CURL *easy, void *user)
{
    struct multi *multi = user;
    if (notification == CURLMNOTIFY_INFO_READ)
        multi->notifier = easy;
    if (notification > CURLMNOTIFY_EASY_DONE || multi->out_of_memory)
        multi->notify(real, notification, easy, multi->notify_data);
}

static void notify(struct multi *multi, unsigned notification, CURL *easy)
{
    if (multi->notify && multi->notifications & 1U << notification)
        multi->notify(multi->real, notification, easy, multi->notify_data);
}

OUT_OF_LINE int multi_announce_finished(struct multi *multi)
{
    bool queue_was_empty = false;
    struct handle *handle;
    while ((handle = multi->stages[STAGE_FINISHED])) {
        queue_was_empty = queue_was_empty || !multi->stages[STAGE_UNREAD];
        roster_move(handle, STAGE_UNREAD);
        notify(multi, CURLMNOTIFY_EASY_DONE, handle->easy);
    }
    if (queue_was_empty)
        notify(multi, CURLMNOTIFY_INFO_READ, multi->notifier);

    curl_off_t running = 0;
    curl_off_t pending = 0;
    multi->libcurl->multi_get_offt(multi->real, CURLMINFO_XFERS_RUNNING, &running);
    multi->libcurl->multi_get_offt(multi->real, CURLMINFO_XFERS_PENDING, &pending);
    return (int)(running + pending);
}

CURLMcode multi_set_notification(struct multi *multi, unsigned notification, bool enabled)
{
    const struct libcurl *libcurl = multi->libcurl;
    const CURLMcode code = enabled ? libcurl->multi_notify_enable(multi->real, notification)
                                   : libcurl->multi_notify_disable(multi->real, notification);
    if (code == CURLM_OK && notification <= CURLMNOTIFY_EASY_DONE) {
        multi->notifications &= ~(1U << notification);
        multi->notifications |= (unsigned)enabled << notification;
    }
    return code;
}

/* libcurl always has the multi as the callback's pointer. */
static CURLMcode keep_data(struct multi *multi, CURLMoption option, void **kept, void *data)
{
    *kept = data;
    return multi->libcurl->multi_setopt(multi->real, option, multi);
}

static CURLMcode wrap(struct multi *multi, CURLMoption option, CURLMoption data_option,
                      void (*wrapper)(void))
{
    const CURLMcode code = multi->libcurl->multi_setopt(multi->real, data_option, multi);
    return code == CURLM_OK ? multi->libcurl->multi_setopt(multi->real, option, wrapper) : code;
}

#define WRAP(data_option, wrapper)                                                                 \
    wrap(multi, option, data_option, value.function ? (void (*)(void))(wrapper) : NULL)

OUT_OF_LINE CURLMcode multi_setopt(struct multi *multi, CURLMoption option,
                                   union option_value value)
{
    switch ((int)option) {
    case CURLMOPT_TIMERFUNCTION:
        multi->timer = (curl_multi_timer_callback)value.function;
        return WRAP(CURLMOPT_TIMERDATA, on_timer);
    case CURLMOPT_TIMERDATA:
        return keep_data(multi, option, &multi->timer_data, value.pointer);
    case CURLMOPT_PUSHFUNCTION:
        multi->push = (curl_push_callback)value.function;
        return WRAP(CURLMOPT_PUSHDATA, on_push);
    case CURLMOPT_PUSHDATA:
        return keep_data(multi, option, &multi->push_data, value.pointer);
    case CURLMOPT_NOTIFYFUNCTION:
        multi->notify = (curl_notify_callback)value.function;
        return WRAP(CURLMOPT_NOTIFYDATA, on_notification);
    case CURLMOPT_NOTIFYDATA:
        return keep_data(multi, option, &multi->notify_data, value.pointer);
    default:
        return multi->libcurl->multi_setopt(multi->real, option, value.pointer);
    }
}
