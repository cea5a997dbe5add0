#include "shim/transfer/stand_in.h"

#include <stdlib.h>
#include <string.h>

#include "shim/process/process.h"
#include "shim/transfer/output.h"
#include "shim/transfer/saved_headers.h"

union answer {
    long number;
    double real;
    curl_off_t offset;
    char *text;
};

/* What getinfo says about a reply, and what it says without one. */
static const struct reply_fact {
    CURLINFO info;
    bool outlives_reply;
    int blank;
} reply_facts[] = {
    {CURLINFO_RESPONSE_CODE, false, 0},
    {CURLINFO_HTTP_CONNECTCODE, false, 0},
    {CURLINFO_HTTP_VERSION, false, 0},
    {CURLINFO_HEADER_SIZE, false, 0},
    {CURLINFO_CONTENT_TYPE, false, 0},
    {CURLINFO_CONTENT_LENGTH_DOWNLOAD, false, -1},
    {CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, false, -1},
    {CURLINFO_FILETIME, false, -1},
    {CURLINFO_FILETIME_T, false, -1},
    {CURLINFO_RETRY_AFTER, false, 0},
    {CURLINFO_REDIRECT_URL, false, 0},
    {CURLINFO_REDIRECT_COUNT, true, 0},
    {CURLINFO_EFFECTIVE_URL, true, 0},
};

enum { FACT_COUNT = sizeof reply_facts / sizeof *reply_facts };

struct saved_reply {
    union answer answers[FACT_COUNT];
    struct saved_headers headers;
    struct download download;  /* as far as it had come when the last attempt ended */
    curl_off_t attempt_offset; /* where the running attempt's body starts, or -1 */
    int64_t earlier_ms;        /* of the call, before the latest attempt */
};

static bool is_text(CURLINFO info)
{
    return (info & CURLINFO_TYPEMASK) == CURLINFO_STRING;
}

void stand_in_discard_saved(struct stand_in *stand_in)
{
    struct saved_reply *saved = stand_in->saved;
    if (!saved)
        return;
    for (size_t i = 0; i < FACT_COUNT; i++)
        if (is_text(reply_facts[i].info))
            free(saved->answers[i].text);
    saved_headers_free(&saved->headers);
    free(saved);
    stand_in->saved = NULL;
}

void stand_in_clear(struct stand_in *stand_in)
{
    if (stand_in->saved)
        stand_in_discard_saved(stand_in);
    *stand_in = (struct stand_in){0};
}

static curl_off_t real_size(const struct handle *handle, CURLINFO info)
{
    double bytes = 0; /* the form that every version has */
    handle->libcurl->easy_getinfo(handle->easy, info, &bytes);
    return bytes > 0 ? (curl_off_t)bytes : 0;
}

bool stand_in_save(struct handle *handle)
{
    struct saved_reply *saved = calloc(1, sizeof *saved);
    if (!saved)
        return false;
    handle->stand_in.saved = saved;
    saved->download.total_bytes = real_size(handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD);

    for (size_t i = 0; i < FACT_COUNT; i++) {
        union answer *answer = &saved->answers[i];
        handle->libcurl->easy_getinfo(handle->easy, reply_facts[i].info, answer);
        if (is_text(reply_facts[i].info) && answer->text && !(answer->text = strdup(answer->text)))
            return false;
    }
    return saved_headers_take(&saved->headers, handle->libcurl, handle->easy);
}

void stand_in_hide_attempt(struct stand_in *stand_in)
{
    stand_in->view = stand_in->saved ? VIEW_SAVED : VIEW_NO_REPLY;
}

void stand_in_count_interim_headers(struct handle *handle)
{
    const struct gate *gate = &handle->gate;
    const long dropped = gate->reply.treatment == TREAT_PASS ? 0 : (long)gate->block.length;
    long shown = handle_real_number(handle, CURLINFO_HEADER_SIZE) - dropped;
    /* Newer libcurl counts the dropped trailers too. */
    if (dropped && shown > gate->reply.earlier_header_bytes)
        shown = gate->reply.earlier_header_bytes;
    if (shown > 0 && output_takes_headers(&handle->options))
        handle->stand_in.earlier_header_bytes += shown;
}

void stand_in_count_earlier_time(struct handle *handle)
{
    handle->stand_in.saved->earlier_ms = clock_monotonic_ms() - handle->call.began_ms;
}

void stand_in_continue_from(struct stand_in *stand_in, curl_off_t offset)
{
    stand_in->saved->attempt_offset = offset;
}

/* Fetching again from the start adds nothing until it has caught up. */
static struct download whole_download(const struct saved_reply *saved, curl_off_t attempt_bytes)
{
    struct download whole = saved->download;
    if (saved->attempt_offset >= 0 && saved->attempt_offset + attempt_bytes > whole.done_bytes)
        whole.done_bytes = saved->attempt_offset + attempt_bytes;
    return whole;
}

void stand_in_stop_counting(struct handle *handle)
{
    struct saved_reply *saved = handle->stand_in.saved;
    saved->download = whole_download(saved, real_size(handle, CURLINFO_SIZE_DOWNLOAD));
    saved->attempt_offset = -1;
}

struct download stand_in_download(const struct stand_in *stand_in, struct download real)
{
    if (stand_in->view == VIEW_SAVED)
        return whole_download(stand_in->saved, real.done_bytes);
    if (stand_in->body_withheld)
        real.done_bytes = 0;
    return stand_in->view == VIEW_REAL ? real : (struct download){0};
}

static curl_off_t correct_size(const struct stand_in *stand_in, curl_off_t real_bytes)
{
    return stand_in_download(stand_in, (struct download){0, real_bytes}).done_bytes;
}

static void give(CURLINFO info, void *answer, const union answer *saved, int blank)
{
    switch (info & CURLINFO_TYPEMASK) {
    case CURLINFO_STRING:
        *(char **)answer = saved ? saved->text : NULL;
        break;
    case CURLINFO_LONG:
        *(long *)answer = saved ? saved->number : blank;
        break;
    case CURLINFO_DOUBLE:
        *(double *)answer = saved ? saved->real : blank;
        break;
    default:
        *(curl_off_t *)answer = saved ? saved->offset : blank;
    }
}

static void correct_reply_fact(const struct stand_in *stand_in, CURLINFO info, void *answer)
{
    for (size_t i = 0; i < FACT_COUNT; i++) {
        if (reply_facts[i].info != info)
            continue;
        if (stand_in->view == VIEW_SAVED)
            give(info, answer, &stand_in->saved->answers[i], 0);
        else if (!reply_facts[i].outlives_reply)
            give(info, answer, NULL, reply_facts[i].blank);
    }
}

/* Programs divide a resumed download's size by its time, so both have to be the whole's. */
OUT_OF_LINE static void correct_pace(const struct handle *handle, CURLINFO info, void *answer)
{
    double seconds = 0;
    handle->libcurl->easy_getinfo(handle->easy, CURLINFO_TOTAL_TIME, &seconds);
    seconds += (double)handle->stand_in.saved->earlier_ms / 1e3;
    const curl_off_t bytes =
        correct_size(&handle->stand_in, real_size(handle, CURLINFO_SIZE_DOWNLOAD));
    const double bytes_per_s = seconds > 0 ? (double)bytes / seconds : 0;
    if (info == CURLINFO_TOTAL_TIME)
        *(double *)answer = seconds;
    else if (info == CURLINFO_TOTAL_TIME_T)
        *(curl_off_t *)answer = (curl_off_t)(seconds * 1e6);
    else if (info == CURLINFO_SPEED_DOWNLOAD)
        *(double *)answer = bytes_per_s;
    else if (info == CURLINFO_SPEED_DOWNLOAD_T)
        *(curl_off_t *)answer = (curl_off_t)bytes_per_s;
}

/* The program may keep such a text to the end of its transfer, but libcurl frees its own at the
 * start of each attempt. */
OUT_OF_LINE static void lend_copy(struct handle *handle, CURLINFO info, char **text)
{
    struct buffer *copy = info == CURLINFO_CONTENT_TYPE    ? &handle->lent_content_type
                          : info == CURLINFO_EFFECTIVE_URL ? &handle->lent_url
                                                           : NULL;
    if (copy && *text && buffer_set_text(copy, *text))
        *text = copy->data;
}

void stand_in_correct(struct handle *handle, CURLINFO info, void *answer)
{
    const struct stand_in *stand_in = &handle->stand_in;
    if (handle->call.phase != PHASE_IDLE)
        lend_copy(handle, info, answer);
    if (stand_in->view != VIEW_REAL) {
        correct_reply_fact(stand_in, info, answer);
        if (stand_in->view == VIEW_SAVED)
            correct_pace(handle, info, answer);
    }
    if (info == CURLINFO_SIZE_DOWNLOAD)
        *(double *)answer = (double)correct_size(stand_in, (curl_off_t)(*(double *)answer));
    if (info == CURLINFO_SIZE_DOWNLOAD_T)
        *(curl_off_t *)answer = correct_size(stand_in, *(curl_off_t *)answer);
    if (info == CURLINFO_HEADER_SIZE)
        *(long *)answer += stand_in->earlier_header_bytes;
    /* Before 8.8 it would still be a failed attempt's. */
    if (info == CURLINFO_OS_ERRNO && stand_in->recovered)
        *(long *)answer = 0;
}

struct saved_headers *stand_in_headers(const struct stand_in *stand_in)
{
    return stand_in->saved ? &stand_in->saved->headers : NULL;
}
