#include "shim/transfer/form.h"

#include <stdlib.h>
#include <string.h>

#include "shim/transfer/handle.h"
#include "shim/transfer/mime.h"

/* One field becomes one part, or with several files, one part that has a part for each. */
struct field {
    const struct handle *handle;
    const struct curl_httppost *post;
};

static struct mime *new_mime(const struct handle *handle)
{
    curl_mime *real = mime_init(handle->libcurl, handle->easy);
    struct mime *mime = mime_find(real);
    if (!mime)
        handle->libcurl->mime_free(real);
    return mime;
}

static bool set_name(struct field field, curl_mimepart *part)
{
    const struct curl_httppost *post = field.post;
    const struct libcurl *libcurl = field.handle->libcurl;
    if (!post->name || !post->namelength)
        return libcurl->mime_name(part, post->name) == CURLE_OK;
    char *name = strndup(post->name, (size_t)post->namelength);
    const bool named = name && libcurl->mime_name(part, name) == CURLE_OK;
    free(name);
    return named;
}

static CURLcode set_file(struct field field, struct mime *mime, curl_mimepart *part,
                         const char *path)
{
    if (strcmp(path, "-") == 0) /* standard input */
        return CURLE_READ_ERROR;
    const CURLcode code = mime_filedata(mime, part, path);
    if (code != CURLE_OK || !(field.post->flags & CURL_HTTPPOST_READFILE))
        return code;
    return field.handle->libcurl->mime_filename(part, NULL);
}

/* A length of 0 in a form is -1 in a mime call: unknown, or up to the NUL. */
static CURLcode set_content(struct field field, struct mime *mime, curl_mimepart *part,
                            const struct curl_httppost *item)
{
    const struct curl_httppost *post = field.post;
    if (post->flags & (CURL_HTTPPOST_FILENAME | CURL_HTTPPOST_READFILE))
        return set_file(field, mime, part, item->contents);

    const bool is_buffer = post->flags & CURL_HTTPPOST_BUFFER;
    curl_off_t length = post->flags & CURL_HTTPPOST_LARGE ? post->contentlen : post->contentslength;
    if (is_buffer)
        length = post->bufferlength;
    if (!length)
        length = -1;
    if (is_buffer || !(post->flags & CURL_HTTPPOST_CALLBACK))
        return field.handle->libcurl->mime_data(part, is_buffer ? post->buffer : post->contents,
                                                (size_t)length);
    const struct reader reader = {.read = field.handle->options.read, .read_data = post->userp};
    return reader.read ? mime_data_cb(mime, part, length, &reader, NULL) : CURLE_READ_ERROR;
}

static curl_mimepart *add_item(struct field field, struct mime *mime,
                               const struct curl_httppost *item)
{
    const struct libcurl *libcurl = field.handle->libcurl;
    const struct curl_httppost *post = field.post;
    const long file_flags = CURL_HTTPPOST_FILENAME | CURL_HTTPPOST_BUFFER | CURL_HTTPPOST_CALLBACK;
    const bool renamed = post->showfilename && (post->more || post->flags & file_flags);
    curl_mimepart *part = mime_addpart(mime);
    if (!part || libcurl->mime_headers(part, item->contentheader, 0) ||
        libcurl->mime_type(part, item->contenttype) || set_content(field, mime, part, item) ||
        (renamed && libcurl->mime_filename(part, post->showfilename)))
        return NULL;
    return part;
}

static curl_mimepart *add_files(struct field field, struct mime *form)
{
    curl_mimepart *part = mime_addpart(form);
    struct mime *files = part ? new_mime(field.handle) : NULL;
    if (!files)
        return NULL;
    if (mime_subparts(form, part, mime_real(files)) != CURLE_OK) {
        mime_free(files);
        return NULL;
    }
    for (const struct curl_httppost *item = field.post; item; item = item->more)
        if (!add_item(field, files, item))
            return NULL;
    return part;
}

struct mime *form_as_mime(const struct handle *handle)
{
    const struct options *options = &handle->options;
    if (!handle->libcurl->mime_init || !options->form || options->upload || options->no_body)
        return NULL;
    struct mime *form = new_mime(handle);
    for (const struct curl_httppost *post = options->form; form && post; post = post->next) {
        const struct field field = {handle, post};
        curl_mimepart *part = post->more ? add_files(field, form) : add_item(field, form, post);
        if (!part || !set_name(field, part)) {
            mime_free(form);
            return NULL;
        }
    }
    return form;
}
