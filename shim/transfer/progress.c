#include "shim/transfer/progress.h"

#include "shim/process/process.h"

enum {
    /* CURL_PROGRESSFUNC_CONTINUE: draw the built-in meter too. It cancels on older versions. */
    KEEP_METER = 0x10000001,
    KEEP_METER_SINCE = 0x074400,
};

bool progress_is_wanted(const struct options *options)
{
    return options->shows_progress && (options->xferinfo || options->progress);
}

static bool cancels(const struct handle *handle, int answer)
{
    return answer && (answer != KEEP_METER || handle->libcurl->version < KEEP_METER_SINCE);
}

static int tell_program(const struct handle *handle, struct download download, double upload_total,
                        double uploaded)
{
    const struct options *options = &handle->options;
    if (options->xferinfo)
        return options->xferinfo(options->progress_data, download.total_bytes, download.done_bytes,
                                 (curl_off_t)upload_total, (curl_off_t)uploaded);
    return options->progress(options->progress_data, (double)download.total_bytes,
                             (double)download.done_bytes, upload_total, uploaded);
}

bool progress_tick(struct handle *handle)
{
    if (!progress_is_wanted(&handle->options))
        return false;
    const struct download download = stand_in_download(&handle->stand_in, (struct download){0});
    return cancels(handle, tell_program(handle, download, 0, 0));
}

static bool has_stalled(struct handle *handle, double moved_bytes)
{
    struct attempt *attempt = &handle->call.attempt;
    const int64_t limit_ms = handle->route.settings->stall_timeout_ms;
    if (!limit_ms || call_is_draining(&handle->call))
        return false;
    const int64_t now_ms = clock_monotonic_ms();
    if (!attempt->moved_ms || moved_bytes != attempt->moved_bytes || attempt->output_paused ||
        handle->call.paused) {
        attempt->moved_bytes = moved_bytes;
        attempt->moved_ms = now_ms;
    }
    return now_ms - attempt->moved_ms >= limit_ms;
}

int progress_on_update(void *user, double download_total, double downloaded, double upload_total,
                       double uploaded)
{
    struct handle *handle = user;
    struct call *call = &handle->call;
    if (call_is_draining(call) && clock_monotonic_ms() >= call->wake_ms) {
        call->attempt.cut = true;
        return 1;
    }
    if (has_stalled(handle, downloaded + uploaded)) {
        call->attempt.stalled = true;
        return 1;
    }
    if (!progress_is_wanted(&handle->options))
        return handle->options.shows_progress && !cancels(handle, KEEP_METER) ? KEEP_METER : 0;

    const struct download real = {(curl_off_t)download_total, (curl_off_t)downloaded};
    const int answer =
        tell_program(handle, stand_in_download(&handle->stand_in, real), upload_total, uploaded);
    if (cancels(handle, answer) && call_is_draining(call))
        call->attempt.cancelled = true;
    return answer;
}
