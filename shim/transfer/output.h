/* Calls the program's callbacks as libcurl would. Each is looked up afresh, since a callback may
 * set another. */
#pragma once

#include "shim/transfer/handle.h"

static inline size_t output_body(struct handle *handle, const char *data, size_t length)
{
    const size_t answer =
        handle->options.write((char *)data, 1, length, handle->options.write_data);
    if (answer != length && answer == CURL_WRITEFUNC_PAUSE)
        handle->call.attempt.output_paused = handle->call.phase != PHASE_IDLE;
    return answer;
}

/* With CURLOPT_HEADERDATA alone, headers go to the write function. */
static inline size_t output_header(const struct handle *handle, const char *data, size_t length)
{
    const struct options *options = &handle->options;
    if (options->header)
        return options->header((char *)data, 1, length, options->header_data);
    if (options->header_data)
        return options->write((char *)data, 1, length, options->header_data);
    return length;
}

static inline bool output_takes_headers(const struct options *options)
{
    return options->header || options->header_data || options->echo_headers;
}

/* Writes CURLOPT_ERRORBUFFER, if there is one. */
void output_error_text(const struct handle *handle, const char *text);
