#include "shim/transfer/upload.h"

#include <sys/stat.h>

#include "shim/process/process.h"
#include "shim/transfer/form.h"
#include "shim/transfer/handle.h"
#include "shim/transfer/judge.h"
#include "shim/transfer/mime.h"
#include "shim/transfer/overlay.h"

enum {
    /* Before this, a redirect rewrites the handle's method and size for good. */
    REDIRECT_KEEPS_REQUEST_SINCE = 0x074700,
    CLOCK_ROUNDING_MS = 2,
};

static int seek_by_ioctl(void *user, curl_off_t offset, int origin)
{
    const struct handle *handle = user;
    if (offset != 0 || origin != SEEK_SET)
        return CURL_SEEKFUNC_CANTSEEK;
    return handle->options.ioctl(handle->easy, CURLIOCMD_RESTARTREAD, handle->options.ioctl_data)
               ? CURL_SEEKFUNC_FAIL
               : CURL_SEEKFUNC_OK;
}

/* libcurl looks up the read function and its data once for each request, so a callback that sets
 * others does not change the body in hand. */
static void look_up_input(struct handle *handle)
{
    handle->call.read = handle->options.read;
    handle->call.read_data = handle->options.read_data;
}

static struct reader reader_of(struct handle *handle)
{
    const struct options *options = &handle->options;
    const struct call *call = &handle->call;
    if (!options->seek && options->ioctl)
        return (struct reader){call->read, call->read_data, seek_by_ioctl, handle};
    return (struct reader){call->read, call->read_data, options->seek, options->seek_data};
}

size_t upload_on_read(char *into, size_t size, size_t count, void *user)
{
    struct handle *handle = user;
    const struct reader reader = reader_of(handle);
    return source_read(&handle->upload, &reader, into, size * count);
}

int upload_on_seek(void *user, curl_off_t offset, int origin)
{
    struct handle *handle = user;
    look_up_input(handle);
    const struct reader reader = reader_of(handle);
    return source_seek(&handle->upload, &reader, offset, origin);
}

/* libcurl skips to RESUME_FROM in the stream even when it then sends the fields. */
static bool reads_stream(const struct options *options)
{
    return options->upload ||
           (options->body == BODY_POST && (!options->has_fields || options->resume_from));
}

static bool is_multipart(const struct options *options)
{
    return options->body == BODY_MIME || options->body == BODY_FORM;
}

static bool each_source(struct handle *handle, source_visitor *visit)
{
    const struct reader reader = reader_of(handle);
    return visit(handle, &handle->upload, &reader) &&
           mime_each_source(handle->call.mime, visit, handle);
}

/* A duplicated handle shares the original's mime parts. */
static bool claim(struct handle *handle, struct source *source, const struct reader *reader)
{
    (void)reader;
    if (!source->owner)
        source->owner = handle;
    return true;
}

static bool convert_form(struct handle *handle)
{
    handle->call.mime = form_as_mime(handle);
    handle->call.made_mime = handle->call.mime;
    if (handle->call.mime)
        overlay_apply(handle, GROUP_FORM);
    return handle->call.mime;
}

/* Where the program has no way to seek, libcurl is left to find that out and say so. */
void upload_watch_seeks(struct handle *handle)
{
    const struct options *options = &handle->options;
    if (options->seek || options->ioctl || !options->read || handle->call.attempts > 1)
        overlay_apply(handle, GROUP_SEEK);
    else
        overlay_remove(handle, GROUP_SEEK);
}

OUT_OF_LINE void upload_begin(struct handle *handle)
{
    const struct options *options = &handle->options;
    if (!(reads_stream(options) || is_multipart(options)) || !judge_could_retry(handle))
        return;
    /* In a form left to libcurl, a streamed field calls the read function with its own pointer. */
    if (options->body == BODY_FORM && !convert_form(handle))
        return;

    handle->call.watches_body = true;
    look_up_input(handle);
    if (options->body == BODY_MIME) {
        handle->call.mime = options->mime;
        mime_hold(options->mime);
    }
    each_source(handle, claim);
    if (reads_stream(options)) {
        overlay_apply(handle, GROUP_READ);
        upload_watch_seeks(handle);
    }
}

static bool end(struct handle *handle, struct source *source, const struct reader *reader)
{
    (void)reader;
    if (source->owner == handle)
        source_end(source);
    return true;
}

OUT_OF_LINE void upload_end(struct handle *handle)
{
    each_source(handle, end);
    if (handle->call.made_mime)
        mime_free(handle->call.mime);
    else
        mime_release(handle->call.mime);
}

/* libcurl reads these by itself, and can read them again if they are files and left alone. */
static bool is_unchanged_file(const struct handle *handle, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    const int64_t changed_epoch_ms = file.st_ctim.tv_sec * 1000 + file.st_ctim.tv_nsec / 1000000;
    const int64_t age_ms = clock_epoch_ms() - changed_epoch_ms;
    return age_ms + CLOCK_ROUNDING_MS >= clock_monotonic_ms() - handle->call.began_ms;
}

/* The parts that do not pass through a source. */
static bool parts_are_replayable(const struct handle *handle)
{
    return !is_multipart(&handle->options) ||
           mime_each_file(handle->call.mime, is_unchanged_file, handle);
}

static bool is_intact(struct handle *handle, struct source *source, const struct reader *reader)
{
    (void)reader;
    return source->owner == handle && !source->spoiled;
}

bool upload_is_replayable(struct handle *handle, bool unsent)
{
    struct call *call = &handle->call;
    const struct options *options = &handle->options;
    if (options->body == BODY_NONE && !options->upload)
        return true;
    if (handle->libcurl->version < REDIRECT_KEEPS_REQUEST_SINCE &&
        handle_real_number(handle, CURLINFO_REDIRECT_COUNT))
        return false;
    call->body_was_read = call->body_was_read || !unsent;
    if (call->body_was_read && !parts_are_replayable(handle))
        return false;
    return !call->watches_body || each_source(handle, is_intact);
}

static bool rewind_source(struct handle *handle, struct source *source, const struct reader *reader)
{
    (void)handle;
    return source_rewind(source, reader);
}

bool upload_rewind(struct handle *handle)
{
    return !handle->call.watches_body || each_source(handle, rewind_source);
}

static bool restart(struct handle *handle, struct source *source, const struct reader *reader)
{
    (void)handle;
    (void)reader;
    source_restart(source);
    return true;
}

bool upload_restart(struct handle *handle)
{
    if (handle->call.body_was_read && !parts_are_replayable(handle))
        return false;
    if (!handle->call.watches_body)
        return true;
    /* From now on the record can serve libcurl's own rewinds. */
    if (handle->overlaid & GROUP_READ)
        overlay_apply(handle, GROUP_SEEK);
    return each_source(handle, restart);
}
