#include "shim/transfer/outcome.h"

#include "shim/policy/codes.h"
#include "shim/process/process.h"
#include "shim/transfer/output.h"

enum {
    /* From here on the timer is set even if the name never resolved. */
    PRETRANSFER_ALWAYS_SET_SINCE = 0x081500,
};

/* Whether libcurl could have gone on to another request after the latest block. */
static bool may_be_interim(const struct handle *handle)
{
    const struct reply *reply = &handle->gate.reply;
    const struct span block = buffer_span(&handle->gate.block);
    if (reply->body_began || handle->gate.body.length)
        return false;
    if (reply->status == 401)
        return header_find(block, "WWW-Authenticate").data;
    if (reply->status / 100 == 3)
        return handle->options.follows_redirects && header_find(block, "Location").data;
    return reply->status < 200 || status_is_challenge(reply->status);
}

/* A CONNECT block leaves the response code as it was. */
static bool answers_request(const struct handle *handle)
{
    return handle_real_number(handle, CURLINFO_RESPONSE_CODE) == handle->gate.reply.status;
}

bool outcome_reply_is_final(const struct handle *handle)
{
    return handle->gate.reply.body_began || (!may_be_interim(handle) && answers_request(handle));
}

int outcome_status(const struct handle *handle, CURLcode code)
{
    const int status = handle->gate.reply.status;
    const int response = (int)handle_real_number(handle, CURLINFO_RESPONSE_CODE);
    const int tunnel = (int)handle_real_number(handle, CURLINFO_HTTP_CONNECTCODE);
    if (code != CURLE_OK && tunnel >= 400)
        return tunnel;
    if (!status && route_is_ftp(&handle->route))
        return code != CURLE_OK && response >= 400 ? response : 0;
    /* Under FAILONERROR, libcurl before 7.76 shows not even the status line. */
    if (code == CURLE_HTTP_RETURNED_ERROR)
        return response;
    if (status != response || (code != CURLE_OK && may_be_interim(handle)))
        return 0;
    return status;
}

bool outcome_was_shown(const struct handle *handle, int status)
{
    const struct reply *reply = &handle->gate.reply;
    if (reply->treatment == TREAT_HOLD) /* one that cannot be held whole has to go out */
        return reply->truncated;
    if (reply->treatment != TREAT_PASS)
        return false;
    /* Enforcing would have held it. */
    if (handle->route.settings->mode == MODE_OBSERVE && reply->status >= 400)
        return false;
    const bool watched = reply->watched || output_takes_headers(&handle->options);
    return reply->body_began ||
           (watched && reply->status && (reply->in_block || reply->status == status));
}

bool outcome_is_unsent(const struct handle *handle, CURLcode code)
{
    const bool tunnel_refused = handle_real_number(handle, CURLINFO_HTTP_CONNECTCODE) >= 400;
    if (!(tunnel_refused || code == CURLE_OPERATION_TIMEDOUT || code_precedes_sending((int)code)) ||
        handle->options.early_data || handle_real_number(handle, CURLINFO_RESPONSE_CODE) ||
        handle_real_number(handle, CURLINFO_REDIRECT_COUNT))
        return false;

    const bool nothing_counted = !handle_real_number(handle, CURLINFO_REQUEST_SIZE);
    if (handle->libcurl->version >= PRETRANSFER_ALWAYS_SET_SINCE)
        return nothing_counted;
    /* 8.7 counts nothing, and up to 7.88 a CONNECT counts too. */
    double pretransfer_s = 1;
    handle->libcurl->easy_getinfo(handle->easy, CURLINFO_PRETRANSFER_TIME, &pretransfer_s);
    return pretransfer_s <= 0 && (nothing_counted || tunnel_refused);
}

static int64_t parse_date(const char *text, const void *libcurl)
{
    return ((const struct libcurl *)libcurl)->getdate(text, NULL);
}

struct calendar outcome_calendar(const struct handle *handle)
{
    return (struct calendar){parse_date, handle->libcurl, clock_epoch_ms()};
}
