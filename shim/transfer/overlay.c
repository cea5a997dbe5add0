#include "shim/transfer/overlay.h"

#include "shim/transfer/handle.h"
#include "shim/transfer/mime.h"
#include "shim/transfer/progress.h"
#include "shim/transfer/upload.h"

enum { SILENT_RETRY_LIMIT_S = 300, LONGEST_LOW_SPEED_TIME_S = 32767 };

#define SET(option, value) handle->libcurl->easy_setopt(easy, CURLOPT_##option, value)

/* Of two limits in which 0 is none. */
static long shorter(long limit, int64_t other)
{
    return other > 0 && (limit <= 0 || other < limit) ? (long)other : limit;
}

/* Under stall_timeout the limit is only there to make an event loop run the progress callback each
 * second. libcurl's average over five seconds is too coarse to tell a stall by. */
static void set_our_low_speed(const struct handle *handle, CURL *easy)
{
    const struct options *options = &handle->options;
    const bool has_own = options->low_speed_bytes_per_s > 0 && options->low_speed_time_s > 0;
    const long our_time_s =
        handle->route.settings->stall_timeout_ms ? LONGEST_LOW_SPEED_TIME_S : SILENT_RETRY_LIMIT_S;
    SET(LOW_SPEED_LIMIT, has_own ? options->low_speed_bytes_per_s : 1L);
    SET(LOW_SPEED_TIME, has_own ? options->low_speed_time_s : our_time_s);
}

static void set_ours(struct handle *handle, unsigned groups)
{
    CURL *easy = handle->easy;
    if (groups & GROUP_OUTPUT) {
        SET(WRITEFUNCTION, gate_on_write);
        SET(WRITEDATA, handle);
        SET(HEADERFUNCTION, gate_on_header);
        SET(HEADERDATA, handle);
    }
    if (groups == GROUP_OUTPUT)
        return;
    if (groups & GROUP_ECHO)
        SET(HEADER, 0L);
    if (groups & GROUP_READ) {
        SET(READFUNCTION, upload_on_read);
        SET(READDATA, handle);
    }
    if (groups & GROUP_SEEK) {
        SET(SEEKFUNCTION, upload_on_seek);
        SET(SEEKDATA, handle);
    }
    if (groups & GROUP_PROGRESS) {
        /* The older callback is the one that every version has. */
        SET(XFERINFOFUNCTION, (curl_xferinfo_callback)NULL);
        SET(PROGRESSFUNCTION, progress_on_update);
        SET(PROGRESSDATA, handle);
        SET(NOPROGRESS, 0L);
    }
    if (groups & GROUP_TIMEOUT)
        SET(TIMEOUT_MS,
            shorter(handle->options.timeout_ms, handle->route.settings->attempt_timeout_ms));
    if (groups & GROUP_LOW_SPEED)
        set_our_low_speed(handle, easy);
    if (groups & GROUP_DNS_CACHE)
        SET(DNS_CACHE_TIMEOUT, 0L);
    if (groups & GROUP_HEADERS)
        SET(HTTPHEADER, handle->header_list.data);
    if (groups & GROUP_RANGE) {
        SET(RANGE, (const char *)NULL);
        SET(RESUME_FROM_LARGE, (curl_off_t)0);
    }
    if (groups & GROUP_FAIL)
        SET(FAILONERROR, 0L);
    if (groups & GROUP_FORM)
        SET(MIMEPOST, mime_real(handle->call.mime));
}

static void set_programs_progress(const struct handle *handle, CURL *easy)
{
    const struct options *options = &handle->options;
    SET(PROGRESSFUNCTION, options->progress);
    SET(XFERINFOFUNCTION, options->xferinfo);
    /* The one set last decides whether libcurl ends its meter with a newline. */
    if ((options->xferinfo != NULL) != options->progress_callback_on)
        SET(PROGRESSFUNCTION, options->progress);
    SET(PROGRESSDATA, options->progress_data);
    SET(NOPROGRESS, (long)!options->shows_progress);
}

/* Unless the program has chosen another body since. */
static void set_programs_form(const struct handle *handle, CURL *easy)
{
    const struct options *options = &handle->options;
    if (options->body != BODY_FORM)
        return;
    SET(MIMEPOST, (curl_mime *)NULL);
    SET(HTTPPOST, options->form);
    if (options->no_body)
        SET(NOBODY, 1L);
}

static void set_programs(const struct handle *handle, CURL *easy, unsigned groups)
{
    const struct options *options = &handle->options;
    if (groups & GROUP_OUTPUT) {
        SET(WRITEFUNCTION, options->write);
        SET(WRITEDATA, options->write_data);
        SET(HEADERFUNCTION, options->header);
        SET(HEADERDATA, options->header_data);
    }
    if (groups & GROUP_ECHO)
        SET(HEADER, (long)options->echo_headers);
    if (groups & GROUP_READ) {
        SET(READFUNCTION, options->read);
        SET(READDATA, options->read_data);
    }
    if (groups & GROUP_SEEK) {
        SET(SEEKFUNCTION, options->seek);
        SET(SEEKDATA, options->seek_data);
    }
    if (groups & GROUP_PROGRESS)
        set_programs_progress(handle, easy);
    if (groups & GROUP_TIMEOUT)
        SET(TIMEOUT_MS, options->timeout_ms);
    if (groups & GROUP_LOW_SPEED) {
        SET(LOW_SPEED_LIMIT, options->low_speed_bytes_per_s);
        SET(LOW_SPEED_TIME, options->low_speed_time_s);
    }
    if (groups & GROUP_DNS_CACHE)
        SET(DNS_CACHE_TIMEOUT, options->dns_cache_timeout_s);
    if (groups & GROUP_HEADERS)
        SET(HTTPHEADER, options->headers);
    if (groups & GROUP_RANGE) {
        SET(RANGE, buffer_text(&handle->texts[TEXT_RANGE]));
        SET(RESUME_FROM_LARGE, options->resume_from);
    }
    if (groups & GROUP_FAIL)
        SET(FAILONERROR, (long)options->fails_on_error);
    if (groups & GROUP_FORM)
        set_programs_form(handle, easy);
}

void overlay_apply(struct handle *handle, unsigned groups)
{
    handle->overlaid |= groups;
    if (groups)
        set_ours(handle, groups);
}

void overlay_remove(struct handle *handle, unsigned groups)
{
    groups &= handle->overlaid;
    handle->overlaid &= ~groups;
    if (groups)
        set_programs(handle, handle->easy, groups);
}

void overlay_strip_copy(const struct handle *original, CURL *copy)
{
    set_programs(original, copy, original->overlaid);
}
