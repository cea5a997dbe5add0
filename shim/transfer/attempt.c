#include "shim/transfer/attempt.h"

#include <stdlib.h>

#include "shim/transfer/handle.h"
#include "shim/transfer/header_list.h"
#include "shim/transfer/overlay.h"
#include "shim/transfer/resume.h"
#include "shim/transfer/upload.h"

enum { CACHES_DNS_FAILURES_SINCE = 0x080f00 };

static unsigned groups_for_rule(const struct settings *settings)
{
    if (settings->mode != MODE_ENFORCE)
        return 0;
    return (settings->attempt_timeout_ms ? GROUP_TIMEOUT : 0) |
           (settings->stall_timeout_ms ? GROUP_LOW_SPEED | GROUP_PROGRESS : 0);
}

void attempt_prepare_first(struct handle *handle)
{
    const struct settings *settings = handle->route.settings;
    const struct options *options = &handle->options;
    unsigned groups = (GROUP_OUTPUT & ~handle->overlaid) | groups_for_rule(settings);
    if (options->echo_headers && !route_is_ftp(&handle->route))
        groups |= GROUP_ECHO;
    /* Otherwise the gate has to copy the headers, or to notice a pause. */
    else if (handle->libcurl->easy_nextheader && !(groups & GROUP_PROGRESS))
        handle->gate.reply.shortcut = SHORTCUT_STATUS;
    overlay_apply(handle, groups);

    if (settings->inject_key && settings->mode == MODE_ENFORCE)
        header_list_inject_key(handle);
    if (options->body != BODY_NONE || handle->texts[TEXT_VERB].length)
        header_list_note(handle);
    if (options->body != BODY_NONE || options->upload)
        upload_begin(handle);
}

/* Nothing else would end a retry that hangs, and the program never asked for that one. */
static bool needs_silence_limit(const struct handle *handle)
{
    const struct options *options = &handle->options;
    return options->timeout_ms <= 0 && !handle->route.settings->stall_timeout_ms &&
           (options->low_speed_bytes_per_s <= 0 || options->low_speed_time_s <= 0);
}

bool attempt_prepare_retry(struct handle *handle)
{
    struct call *call = &handle->call;
    if (call->request_changed || header_list_was_edited(handle) || !upload_restart(handle) ||
        (call->resume && !resume_restart(handle)))
        return false;

    const bool unresolved = call->attempt.code == CURLE_COULDNT_RESOLVE_HOST ||
                            call->attempt.code == CURLE_COULDNT_RESOLVE_PROXY;
    call->attempt = (struct attempt){.silence_limited = needs_silence_limit(handle)};
    if (call->attempt.silence_limited)
        overlay_apply(handle, GROUP_LOW_SPEED);
    if (unresolved && handle->libcurl->version >= CACHES_DNS_FAILURES_SINCE)
        overlay_apply(handle, GROUP_DNS_CACHE);
    else
        overlay_remove(handle, GROUP_DNS_CACHE);

    overlay_remove(handle, GROUP_FAIL);
    if (call->resume || handle->route.settings->stall_timeout_ms)
        overlay_apply(handle, GROUP_PROGRESS);
    else
        overlay_remove(handle, GROUP_PROGRESS);
    if (!call->resume)
        handle->stand_in.view = VIEW_REAL;
    /* Or the first request would carry the Referer of the last attempt's redirect. */
    if (handle->options.auto_referer)
        handle->libcurl->easy_setopt(handle->easy, CURLOPT_REFERER,
                                     buffer_text(&handle->texts[TEXT_REFERER]));
    return true;
}

void attempt_clean_up(struct handle *handle)
{
    struct call *call = &handle->call;
    if (handle->overlaid != GROUP_OUTPUT)
        overlay_remove(handle, ~(unsigned)GROUP_OUTPUT);
    if (call->watches_body)
        upload_end(handle);
    if (call->resume)
        resume_end(handle);
    if (call->doubt_text)
        free(call->doubt_text);
    gate_reset(&handle->gate);
    ZERO(call);
}
