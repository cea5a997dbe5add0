#include "shim/transfer/options.h"

#include <limits.h>
#include <stdio.h>

#include "shim/transfer/handle.h"
#include "shim/transfer/mime.h"

enum { DEFAULT_DNS_CACHE_TIMEOUT_S = 60, NOBODY_RESETS_METHOD_SINCE = 0x074f00 };

static size_t write_to_file(char *data, size_t size, size_t count, void *file)
{
    return fwrite(data, size, count, file);
}

void options_reset(struct handle *handle)
{
    if (handle->options.mime)
        mime_release(handle->options.mime);
    ZERO(&handle->options);
    handle->options.write = write_to_file;
    handle->options.write_data = stdout;
    handle->options.read_data = stdin;
    handle->options.dns_cache_timeout_s = DEFAULT_DNS_CACHE_TIMEOUT_S;
    for (int text = 0; text < TEXT_COUNT; text++)
        handle->texts[text].length = 0;
}

static void note_text(struct handle *handle, enum option_text which, const char *text)
{
    if (!buffer_set_text(&handle->texts[which], text))
        handle->options.incomplete = true;
}

void options_copy(struct handle *to, const struct handle *from)
{
    to->options = from->options;
    mime_hold(to->options.mime);
    for (enum option_text text = 0; text < TEXT_COUNT; text++)
        note_text(to, text, buffer_text(&from->texts[text]));
}

bool options_note_output(struct options *options, CURLoption option, union option_value value)
{
    switch (option) {
    case CURLOPT_WRITEFUNCTION:
        options->write = value.function ? (curl_write_callback)value.function : write_to_file;
        return true;
    case CURLOPT_WRITEDATA:
        options->write_data = value.pointer;
        return true;
    case CURLOPT_HEADERFUNCTION:
        options->header = (curl_write_callback)value.function;
        return true;
    case CURLOPT_HEADERDATA:
        options->header_data = value.pointer;
        return true;
    default:
        return false;
    }
}

static unsigned note_body(struct options *options, enum body_kind body)
{
    options->body = body;
    if (body != BODY_NONE)
        options->no_body = false;
    return GROUP_REQUEST;
}

/* A larger size makes libcurl drop its copy of the fields, and read the body instead. */
static unsigned note_fields_size(struct options *options)
{
    options->has_fields = options->has_fields && !options->fields_copied;
    return GROUP_REQUEST;
}

static unsigned note_ftp_command(struct options *options, enum ftp_command command, bool present)
{
    options->ftp_commands =
        (uint8_t)(present ? options->ftp_commands | command : options->ftp_commands & ~command);
    return GROUP_REQUEST;
}

static unsigned note_number(struct handle *handle, CURLoption option, long number)
{
    struct options *options = &handle->options;
    switch (option) {
    case CURLOPT_POST:
        return note_body(options, number ? BODY_POST : BODY_NONE);
    case CURLOPT_UPLOAD:
    case CURLOPT_PUT:
        options->upload = number;
        return note_body(options, number ? BODY_PUT : BODY_NONE);
    case CURLOPT_HTTPGET:
        if (!number)
            return 0;
        options->upload = options->no_body = false;
        return note_body(options, BODY_NONE);
    case CURLOPT_NOBODY:
        options->no_body = number;
        if (number && handle->libcurl->version >= NOBODY_RESETS_METHOD_SINCE)
            options->body = BODY_NONE;
        return GROUP_REQUEST;
    case CURLOPT_PORT:
        options->port = number;
        return GROUP_REQUEST;
    case CURLOPT_POSTFIELDSIZE:
        return note_fields_size(options);
    case CURLOPT_INFILESIZE:
        return GROUP_REQUEST;
    case CURLOPT_RESUME_FROM:
        options->resume_from = number;
        return GROUP_RANGE | GROUP_REQUEST;
    case CURLOPT_TIMECONDITION:
        options->if_unmodified = number == CURL_TIMECOND_IFUNMODSINCE;
        return GROUP_REQUEST;
    case CURLOPT_WILDCARDMATCH:
        return note_ftp_command(options, FTP_WILDCARD, number);
    case CURLOPT_TIMEOUT:
        options->timeout_ms = number > LONG_MAX / 1000 ? 0 : number * 1000;
        return GROUP_TIMEOUT;
    case CURLOPT_TIMEOUT_MS:
        options->timeout_ms = number;
        return GROUP_TIMEOUT;
    case CURLOPT_LOW_SPEED_LIMIT:
        options->low_speed_bytes_per_s = number;
        return GROUP_LOW_SPEED;
    case CURLOPT_LOW_SPEED_TIME:
        options->low_speed_time_s = number;
        return GROUP_LOW_SPEED;
    case CURLOPT_DNS_CACHE_TIMEOUT:
        options->dns_cache_timeout_s = number;
        return GROUP_DNS_CACHE;
    case CURLOPT_HEADER:
        options->echo_headers = number;
        return GROUP_ECHO;
    case CURLOPT_FAILONERROR:
        options->fails_on_error = number;
        return GROUP_FAIL;
    case CURLOPT_NOPROGRESS:
        options->shows_progress = !number;
        return GROUP_PROGRESS;
    case CURLOPT_MAXFILESIZE:
        options->max_file_bytes = number;
        return 0;
    case CURLOPT_FOLLOWLOCATION:
        options->follows_redirects = number;
        return 0;
    case CURLOPT_AUTOREFERER:
        options->auto_referer = number;
        return 0;
    case CURLOPT_PATH_AS_IS:
        options->path_as_is = number;
        return 0;
    case CURLOPT_CONNECT_ONLY:
        options->connect_only = number;
        return 0;
    case CURLOPT_SSL_OPTIONS:
        options->early_data = number & CURLSSLOPT_EARLYDATA;
        return 0;
    case CURLOPT_HTTP_CONTENT_DECODING:
        options->raw_content = !number;
        return 0;
    case CURLOPT_HTTP_TRANSFER_DECODING:
        options->raw_transfer = !number;
        return 0;
    default:
        return 0;
    }
}

OUT_OF_LINE static unsigned note_mime(struct options *options, const curl_mime *real)
{
    struct mime *mime = mime_find(real);
    mime_hold(mime);
    mime_release(options->mime);
    options->mime = mime;
    return note_body(options, real ? BODY_MIME : BODY_POST);
}

static unsigned note_pointer(struct handle *handle, CURLoption option, void *pointer)
{
    struct options *options = &handle->options;
    switch (option) {
    case CURLOPT_URL:
        note_text(handle, TEXT_URL, pointer);
        return GROUP_REQUEST;
    case CURLOPT_CURLU:
        options->url_object = pointer;
        return GROUP_REQUEST;
    case CURLOPT_DEFAULT_PROTOCOL:
        note_text(handle, TEXT_DEFAULT_SCHEME, pointer);
        return GROUP_REQUEST;
    case CURLOPT_CUSTOMREQUEST:
        note_text(handle, TEXT_VERB, pointer);
        return GROUP_REQUEST;
    case CURLOPT_REFERER:
        note_text(handle, TEXT_REFERER, pointer);
        return 0;
    case CURLOPT_HTTPHEADER:
        options->headers = pointer;
        return GROUP_HEADERS | GROUP_REQUEST;
    case CURLOPT_POSTFIELDS:
    case CURLOPT_COPYPOSTFIELDS:
        options->has_fields = pointer;
        options->fields_copied = option == CURLOPT_COPYPOSTFIELDS;
        options->body = BODY_POST;
        return GROUP_REQUEST;
    case CURLOPT_MIMEPOST:
        return note_mime(options, pointer);
    case CURLOPT_HTTPPOST:
        options->form = pointer;
        return note_body(options, BODY_FORM);
    case CURLOPT_RANGE:
        note_text(handle, TEXT_RANGE, pointer);
        return GROUP_RANGE | GROUP_REQUEST;
    case CURLOPT_REQUEST_TARGET:
        return GROUP_REQUEST;
    case CURLOPT_QUOTE:
        return note_ftp_command(options, FTP_QUOTE, pointer);
    case CURLOPT_PREQUOTE:
        return note_ftp_command(options, FTP_PREQUOTE, pointer);
    case CURLOPT_POSTQUOTE:
        return note_ftp_command(options, FTP_POSTQUOTE, pointer);
    case CURLOPT_READDATA:
        options->read_data = pointer;
        return GROUP_READ;
    case CURLOPT_SEEKDATA:
        options->seek_data = pointer;
        return GROUP_SEEK;
    case CURLOPT_IOCTLDATA:
        options->ioctl_data = pointer;
        return 0;
    case CURLOPT_PROGRESSDATA:
        options->progress_data = pointer;
        return GROUP_PROGRESS;
    case CURLOPT_ERRORBUFFER:
        options->error_buffer = pointer;
        return 0;
    case CURLOPT_ACCEPT_ENCODING:
        options->accepts_encoding = pointer;
        return 0;
    default:
        return 0;
    }
}

static unsigned note_function(struct options *options, CURLoption option, void (*function)(void))
{
    switch (option) {
    case CURLOPT_READFUNCTION:
        options->read = function == (void (*)(void))fread ? NULL : (curl_read_callback)function;
        return GROUP_READ;
    case CURLOPT_SEEKFUNCTION:
        options->seek = (curl_seek_callback)function;
        return GROUP_SEEK;
    case CURLOPT_IOCTLFUNCTION:
        options->ioctl = (curl_ioctl_callback)function;
        return GROUP_SEEK;
    case CURLOPT_XFERINFOFUNCTION:
        options->xferinfo = (curl_xferinfo_callback)function;
        options->progress_callback_on = function;
        return GROUP_PROGRESS;
    case CURLOPT_PROGRESSFUNCTION:
        options->progress = (curl_progress_callback)function;
        options->progress_callback_on = function;
        return GROUP_PROGRESS;
    default:
        return 0;
    }
}

static unsigned note_offset(struct options *options, CURLoption option, curl_off_t offset)
{
    switch (option) {
    case CURLOPT_RESUME_FROM_LARGE:
        options->resume_from = offset;
        return GROUP_RANGE | GROUP_REQUEST;
    case CURLOPT_MAXFILESIZE_LARGE:
        options->max_file_bytes = offset;
        return 0;
    case CURLOPT_POSTFIELDSIZE_LARGE:
        return note_fields_size(options);
    case CURLOPT_INFILESIZE_LARGE:
        return GROUP_REQUEST;
    default:
        return 0;
    }
}

unsigned options_note(struct handle *handle, CURLoption option, union option_value value)
{
    if (option < CURLOPTTYPE_OBJECTPOINT)
        return note_number(handle, option, value.number);
    if (option < CURLOPTTYPE_FUNCTIONPOINT)
        return note_pointer(handle, option, value.pointer);
    if (option < CURLOPTTYPE_OFF_T)
        return note_function(&handle->options, option, value.function);
    return note_offset(&handle->options, option, value.offset);
}

const char *options_method(const struct handle *handle)
{
    const struct options *options = &handle->options;
    const char *verb = buffer_text(&handle->texts[TEXT_VERB]);
    if (verb)
        return verb;
    if (options->no_body)
        return "HEAD";
    if (options->body == BODY_NONE || options->body == BODY_PUT)
        return options->upload ? "PUT" : "GET";
    return "POST";
}
