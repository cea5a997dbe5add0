#include "shim/transfer/resume.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "shim/policy/continuation.h"
#include "shim/transfer/outcome.h"
#include "shim/transfer/output.h"
#include "shim/transfer/overlay.h"
#include "shim/transfer/saved_headers.h"

struct resume {
    struct buffer block; /* the first reply's headers */
    struct representation original;
    struct span validator;
    enum continuation plan;
    char *location;
    CURLcode code;
    char *error_text;

    char range[sizeof "bytes=-" + 2 * sizeof "9223372036854775807"];
    bool accepted;
    bool refused;
    int64_t skip_bytes; /* of the running attempt's body, which the program has already */
};

/* Origin and path after redirects. A signed URL's query changes each time, so that is left out. */
static char *find_location(const struct handle *handle)
{
    const char *url = NULL;
    struct origin origin;
    handle->libcurl->easy_getinfo(handle->easy, CURLINFO_EFFECTIVE_URL, &url);
    const size_t origin_length = url ? url_origin(url, NULL, 0, &origin) : 0;
    char *location = origin_length ? malloc(strlen(origin.text) + strlen(url) + 2) : NULL;
    if (location)
        url_path(url + origin_length, true, stpcpy(location, origin.text));
    return location;
}

static bool copy_first_headers(struct handle *handle, struct buffer *block)
{
    const struct gate *gate = &handle->gate;
    if (gate->reply.copying)
        return !gate->reply.truncated && buffer_append(block, gate->block.data, gate->block.length);
    return saved_headers_print(stand_in_headers(&handle->stand_in), block);
}

static bool make_plan(struct handle *handle, struct resume *resume)
{
    const struct options *options = &handle->options;
    if (!stand_in_save(handle) || !copy_first_headers(handle, &resume->block))
        return false;
    const struct span block = buffer_span(&resume->block);
    if (!representation_read(handle->call.attempt.status, block, &resume->original))
        return false;

    const struct calendar calendar = outcome_calendar(handle);
    const bool decodes =
        resume->original.encoding.length && options->accepts_encoding && !options->raw_content;
    resume->validator = representation_validator(&resume->original, block, &calendar);
    resume->plan = continuation_plan(&resume->original, resume->validator, decodes,
                                     handle->call.delivered_bytes);
    resume->location = find_location(handle);
    return resume->plan != CONTINUE_NOT && resume->location;
}

bool resume_begin(struct handle *handle)
{
    struct call *call = &handle->call;
    const struct reply *reply = &handle->gate.reply;
    if (!handle->route.settings->resume || reply->status / 100 != 2 || reply->in_block ||
        handle->options.raw_transfer || strcmp(options_method(handle), "GET") != 0)
        return false;

    call->resume = calloc(1, sizeof *call->resume);
    if (!call->resume)
        return false;
    if (!make_plan(handle, call->resume)) {
        resume_end(handle);
        return false;
    }
    const char *text = handle->options.error_buffer;
    call->resume->code = (CURLcode)call->attempt.code;
    call->resume->error_text = text ? strndup(text, CURL_ERROR_SIZE - 1) : NULL;
    return true;
}

void resume_end(struct handle *handle)
{
    struct resume *resume = handle->call.resume;
    if (handle->stand_in.view != VIEW_SAVED) /* it never got as far as a second attempt */
        stand_in_discard_saved(&handle->stand_in);
    buffer_free(&resume->block);
    free(resume->location);
    free(resume->error_text);
    free(resume);
    handle->call.resume = NULL;
}

void resume_suspend(struct handle *handle)
{
    handle->call.resume->accepted = false;
    stand_in_stop_counting(handle);
}

bool resume_restart(struct handle *handle)
{
    struct resume *resume = handle->call.resume;
    stand_in_count_earlier_time(handle);
    if (resume->plan != CONTINUE_BY_RANGE)
        return true;
    const struct representation *original = &resume->original;
    const int64_t offset = original->first + handle->call.delivered_bytes;
    if (original->status == 206)
        (void)snprintf(resume->range, sizeof resume->range, "bytes=%" PRId64 "-%" PRId64, offset,
                       original->last);
    else
        (void)snprintf(resume->range, sizeof resume->range, "bytes=%" PRId64 "-", offset);
    /* Or libcurl would send the last request's Range beside ours, and hold the reply to it. */
    overlay_apply(handle, GROUP_RANGE);
    return header_list_apply(handle);
}

size_t resume_headers(const struct resume *resume, struct added_header *headers)
{
    if (!resume->range[0])
        return 0;
    headers[0] = (struct added_header){"Range", {resume->range, strlen(resume->range)}};
    headers[1] = (struct added_header){"If-Range", resume->validator};
    return RESUME_HEADER_COUNT;
}

static bool is_at_same_location(const struct handle *handle)
{
    char *location = find_location(handle);
    const bool same = location && strcmp(location, handle->call.resume->location) == 0;
    free(location);
    return same;
}

/* libcurl measures only the rest against CURLOPT_MAXFILESIZE. */
static bool learn_size(struct handle *handle, int64_t total_bytes)
{
    struct resume *resume = handle->call.resume;
    if (resume->original.last >= 0 || total_bytes < 0)
        return true;
    resume->original.total = total_bytes;
    resume->original.last = total_bytes - 1;
    if (handle->options.max_file_bytes <= 0 || total_bytes <= handle->options.max_file_bytes)
        return true;
    resume->code = CURLE_FILESIZE_EXCEEDED;
    free(resume->error_text);
    resume->error_text = NULL;
    return false;
}

bool resume_accept(struct handle *handle)
{
    struct resume *resume = handle->call.resume;
    const struct gate *gate = &handle->gate;
    const int64_t delivered_bytes = handle->call.delivered_bytes;
    struct representation answer;
    if (gate->reply.truncated || !is_at_same_location(handle) ||
        !representation_read(gate->reply.status, buffer_span(&gate->block), &answer))
        return false;
    if (handle_real_number(handle, CURLINFO_HTTP_VERSION) >= CURL_HTTP_VERSION_2_0)
        answer.delimited = true;

    const enum continuation way =
        continuation_check(&resume->original, &answer, resume->plan, delivered_bytes);
    if (way == CONTINUE_NOT || !learn_size(handle, answer.total))
        return false;
    resume->accepted = true;
    resume->skip_bytes = way == CONTINUE_BY_RANGE ? 0 : delivered_bytes;
    stand_in_continue_from(&handle->stand_in, delivered_bytes - resume->skip_bytes);
    return true;
}

/* How many bytes the program still lacks, or -1 if that is not known. */
static int64_t missing_bytes(const struct call *call)
{
    const struct representation *original = &call->resume->original;
    if (call->resume->plan != CONTINUE_BY_RANGE || original->last < 0)
        return -1;
    return original->last - original->first - call->delivered_bytes + 1;
}

size_t resume_deliver(struct handle *handle, const char *data, size_t length)
{
    struct call *call = &handle->call;
    struct resume *resume = call->resume;
    if ((int64_t)length <= resume->skip_bytes) {
        resume->skip_bytes -= (int64_t)length;
        return length;
    }
    const size_t fresh = length - (size_t)resume->skip_bytes;
    const int64_t missing = missing_bytes(call);
    if (missing >= 0 && (int64_t)fresh > missing) {
        call->attempt.cut = true;
        return 0;
    }
    const size_t answer = output_body(handle, data + resume->skip_bytes, fresh);
    if (answer != fresh || !call->resume)
        return answer == CURL_WRITEFUNC_PAUSE ? answer : 0;
    resume->skip_bytes = 0;
    call->delivered_bytes += (int64_t)fresh;
    return length;
}

CURLcode resume_conclude(struct handle *handle, CURLcode code)
{
    const struct call *call = &handle->call;
    struct resume *resume = call->resume;
    if (!call->attempt.cut && (code != CURLE_OK || call->attempt.status >= 400))
        return code;
    if (!call->attempt.cut && handle->gate.reply.in_block) /* libcurl can call that a success */
        return CURLE_PARTIAL_FILE;
    if (!call->attempt.cut && resume->accepted && !resume->skip_bytes)
        return missing_bytes(call) > 0 ? CURLE_PARTIAL_FILE : CURLE_OK;
    resume->refused = true;
    return resume->code;
}

bool resume_is_refused(const struct resume *resume)
{
    return resume->refused;
}

struct resume_error resume_error(const struct resume *resume)
{
    return (struct resume_error){resume->code, resume->error_text};
}
