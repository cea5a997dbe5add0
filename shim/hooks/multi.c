/* The multi interface. curl_easy_perform calls these too, on a multi handle of its own. */
#include "shim/hooks/hooks.h"
#include "shim/transfer/handle.h"
#include "shim/transfer/multi_callbacks.h"
#include "shim/transfer/multi_view.h"

/* The body of each call that makes libcurl run, whose last argument is `running`. */
#define RUN(name, ...)                                                                             \
    struct multi *multi = multi_find(real);                                                        \
    if (!multi)                                                                                    \
        return PASS(name, CURLM_BAD_HANDLE, __VA_ARGS__, running);                                 \
    if (!multi_before_run(multi))                                                                  \
        return multi->activity == ACTIVITY_LIBCURL ? multi->libcurl->name(__VA_ARGS__, running)    \
                                                   : CURLM_RECURSIVE_API_CALL;                     \
    int count = multi->real_running_count;                                                         \
    const CURLMcode code = multi->libcurl->name(__VA_ARGS__, &count);                              \
    count = multi_after_run(multi, count);                                                         \
    if (running)                                                                                   \
        *running = count;                                                                          \
    return code

CURLM *hook_multi_init(const struct libcurl *libcurl)
{
    return multi_init(libcurl);
}

HOOK CURLM *curl_multi_init(void)
{
    const struct libcurl *libcurl = libcurl_for_caller(CALLER);
    if (!libcurl)
        return NULL;
    return libcurl_contains(libcurl, CALLER) ? libcurl->multi_init() : multi_init(libcurl);
}

CURLMcode setopt(CURLM *real, CURLMoption option, union option_value value) VARIADIC(multi_setopt);

HOOK CURLMcode setopt(CURLM *real, CURLMoption option, union option_value value)
{
    struct multi *multi = multi_find(real);
    if (multi)
        return multi_setopt(multi, option, value);
    return PASS(multi_setopt, CURLM_BAD_HANDLE, real, option, value.pointer);
}

OUT_OF_LINE static CURLMcode add_to_unknown_multi(const struct libcurl *libcurl, CURLM *real,
                                                  CURL *easy)
{
    struct handle *handle = handle_find(easy);
    if (handle && handle->call.phase == PHASE_IDLE)
        call_pass_through(handle);
    return PASS_TO(handle ? handle->libcurl : libcurl, multi_add_handle, CURLM_BAD_HANDLE, real,
                   easy);
}

HOOK CURLMcode curl_multi_add_handle(CURLM *real, CURL *easy)
{
    struct multi *multi = multi_find(real);
    if (multi)
        return multi_add_handle(multi, easy);
    const struct libcurl *libcurl = libcurl_for_caller(CALLER);
    if (libcurl && libcurl_contains(libcurl, CALLER))
        return libcurl->multi_add_handle(real, easy);
    return add_to_unknown_multi(libcurl, real, easy);
}

HOOK CURLMcode curl_multi_remove_handle(CURLM *real, CURL *easy)
{
    struct multi *multi = multi_find(real);
    return multi ? multi_remove_handle(multi, easy)
                 : PASS(multi_remove_handle, CURLM_BAD_HANDLE, real, easy);
}

HOOK CURLMcode curl_multi_perform(CURLM *real, int *running)
{
    RUN(multi_perform, real);
}

HOOK CURLMcode curl_multi_socket_action(CURLM *real, curl_socket_t socket, int events, int *running)
{
    RUN(multi_socket_action, real, socket, events);
}

HOOK CURLMcode curl_multi_socket(CURLM *real, curl_socket_t socket, int *running)
{
    RUN(multi_socket, real, socket);
}

HOOK CURLMcode curl_multi_socket_all(CURLM *real, int *running)
{
    RUN(multi_socket_all, real);
}

HOOK CURLMcode curl_multi_timeout(CURLM *real, long *timeout_ms)
{
    const struct multi *multi = multi_find(real);
    return multi ? multi_timeout(multi, timeout_ms)
                 : PASS(multi_timeout, CURLM_BAD_HANDLE, real, timeout_ms);
}

HOOK CURLMcode curl_multi_fdset(CURLM *real, fd_set *read_fd_set, fd_set *write_fd_set,
                                fd_set *exc_fd_set, int *max_fd)
{
    struct multi *multi = multi_find(real);
    const CURLMcode code = PASS_TO(LIBCURL_OF(multi), multi_fdset, CURLM_BAD_HANDLE, real,
                                   read_fd_set, write_fd_set, exc_fd_set, max_fd);
    if (multi && multi->stages[STAGE_WAITING] && code == CURLM_OK && *max_fd < 0)
        multi_brake(multi);
    return code;
}

HOOK CURLMcode curl_multi_wait(CURLM *real, struct curl_waitfd *extra, unsigned extra_count,
                               int timeout_ms, int *ready)
{
    const struct multi *multi = multi_find(real);
    return multi ? multi_wait(multi, extra, extra_count, timeout_ms, ready)
                 : PASS(multi_wait, CURLM_BAD_HANDLE, real, extra, extra_count, timeout_ms, ready);
}

HOOK CURLMcode curl_multi_poll(CURLM *real, struct curl_waitfd *extra, unsigned extra_count,
                               int timeout_ms, int *ready)
{
    const struct multi *multi = multi_find(real);
    if (multi && multi->timetable.count && multi->libcurl->multi_poll)
        return multi_poll(multi, extra, extra_count, timeout_ms, ready);
    return PASS_TO(LIBCURL_OF(multi), multi_poll, CURLM_BAD_HANDLE, real, extra, extra_count,
                   timeout_ms, ready);
}

HOOK CURLMsg *curl_multi_info_read(CURLM *real, int *left)
{
    struct multi *multi = multi_find(real);
    return multi ? multi_info_read(multi, left) : PASS(multi_info_read, NULL, real, left);
}

HOOK CURL **curl_multi_get_handles(CURLM *real)
{
    const struct multi *multi = multi_find(real);
    if (multi && multi->libcurl->multi_get_handles)
        return multi_get_handles(multi);
    return PASS_TO(LIBCURL_OF(multi), multi_get_handles, NULL, real);
}

HOOK CURLMcode curl_multi_get_offt(CURLM *real, CURLMinfo_offt info, curl_off_t *value)
{
    const struct multi *multi = multi_find(real);
    if (multi && multi->libcurl->multi_get_offt)
        return multi_get_offt(multi, info, value);
    return PASS_TO(LIBCURL_OF(multi), multi_get_offt, CURLM_UNKNOWN_OPTION, real, info, value);
}

HOOK CURLMcode curl_multi_notify_enable(CURLM *real, unsigned notification)
{
    struct multi *multi = multi_find(real);
    if (multi && multi->libcurl->multi_notify_enable)
        return multi_set_notification(multi, notification, true);
    return PASS_TO(LIBCURL_OF(multi), multi_notify_enable, CURLM_UNKNOWN_OPTION, real,
                   notification);
}

HOOK CURLMcode curl_multi_notify_disable(CURLM *real, unsigned notification)
{
    struct multi *multi = multi_find(real);
    if (multi && multi->libcurl->multi_notify_disable)
        return multi_set_notification(multi, notification, false);
    return PASS_TO(LIBCURL_OF(multi), multi_notify_disable, CURLM_UNKNOWN_OPTION, real,
                   notification);
}

HOOK CURLMcode curl_multi_cleanup(CURLM *real)
{
    struct multi *multi = multi_find(real);
    return multi ? multi_cleanup(multi) : PASS(multi_cleanup, CURLM_BAD_HANDLE, real);
}
