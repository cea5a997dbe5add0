#include "shim/transfer/mime.h"

#include <stdlib.h>
#include <string.h>

#include "shim/transfer/registry.h"

/* A part that is read from a callback or a file, or that has parts of its own. One that the
 * program overwrites stays listed, which can only make redial more careful. */
struct content {
    struct content *next;
    struct mime *subparts;
    struct reader reader;
    curl_free_callback free_data;
    struct source source;
    char path[];
};

struct mime {
    const struct libcurl *libcurl;
    curl_mime *real; /* NULL once the program has freed it */
    atomic_uint holders;
    bool incomplete; /* memory ran out, so some part is not listed */
    struct buffer parts;
    struct content *contents;
};

static struct registry mimes;
static struct registry parts;

struct mime *mime_find(const curl_mime *real)
{
    return registry_find(&mimes, real);
}

struct mime *mime_find_by_part(const curl_mimepart *part)
{
    return registry_find(&parts, part);
}

curl_mime *mime_real(const struct mime *mime)
{
    return mime->real;
}

void mime_hold(struct mime *mime)
{
    if (mime)
        mime->holders++;
}

void mime_release(struct mime *mime)
{
    if (!mime || --mime->holders)
        return;
    for (struct content *content = mime->contents, *next; content; content = next) {
        next = content->next;
        mime_release(content->subparts);
        buffer_free(&content->source.record);
        free(content);
    }
    buffer_free(&mime->parts);
    free(mime);
}

curl_mime *mime_init(const struct libcurl *libcurl, CURL *easy)
{
    curl_mime *real = libcurl->mime_init(easy);
    struct mime *mime = real ? malloc(sizeof *mime) : NULL;
    if (!mime)
        return real;
    *mime = (struct mime){.libcurl = libcurl, .real = real, .holders = 1};
    if (!registry_add(&mimes, real, mime))
        free(mime);
    return real;
}

curl_mimepart *mime_addpart(struct mime *mime)
{
    void *part = mime->libcurl->mime_addpart(mime->real);
    if (part &&
        !(buffer_append(&mime->parts, &part, sizeof part) && registry_add(&parts, part, mime)))
        mime->incomplete = true;
    return part;
}

static struct content *add_content(struct mime *mime, const char *path)
{
    const size_t path_bytes = strlen(path) + 1;
    struct content *content = calloc(1, sizeof *content + path_bytes);
    if (!content) {
        mime->incomplete = true;
        return NULL;
    }
    memcpy(content->path, path, path_bytes);
    content->next = mime->contents;
    mime->contents = content;
    return content;
}

static size_t on_read(char *into, size_t size, size_t count, void *user)
{
    struct content *content = user;
    return source_read(&content->source, &content->reader, into, size * count);
}

static int on_seek(void *user, curl_off_t offset, int origin)
{
    struct content *content = user;
    return source_seek(&content->source, &content->reader, offset, origin);
}

static void on_free(void *user)
{
    const struct content *content = user;
    if (content->free_data)
        content->free_data(content->reader.read_data);
}

CURLcode mime_data_cb(struct mime *mime, curl_mimepart *part, curl_off_t size,
                      const struct reader *reader, curl_free_callback free_data)
{
    struct content *content = reader->read ? add_content(mime, "") : NULL;
    if (!content)
        return mime->libcurl->mime_data_cb(part, size, reader->read, reader->seek, free_data,
                                           reader->read_data);
    content->reader = *reader;
    content->free_data = free_data;
    return mime->libcurl->mime_data_cb(part, size, on_read, on_seek, on_free, content);
}

CURLcode mime_filedata(struct mime *mime, curl_mimepart *part, const char *path)
{
    if (path)
        add_content(mime, path);
    return mime->libcurl->mime_filedata(part, path);
}

CURLcode mime_subparts(struct mime *mime, curl_mimepart *part, curl_mime *subparts)
{
    const CURLcode code = mime->libcurl->mime_subparts(part, subparts);
    if (code != CURLE_OK || !subparts)
        return code;
    struct mime *inner = mime_find(subparts);
    struct content *content = inner ? add_content(mime, "") : NULL;
    if (content)
        content->subparts = inner;
    else
        mime->incomplete = true;
    /* Without a listing this is never released, since libcurl may still call into it. */
    mime_hold(inner);
    return code;
}

/* libcurl frees subparts with their parent, and not always through the hook. */
static void unregister(struct mime *mime)
{
    if (!mime || !mime->real)
        return;
    registry_remove(&mimes, mime->real, mime);
    mime->real = NULL;
    void *const *listed = (void *)mime->parts.data;
    for (size_t i = 0; i < mime->parts.length / sizeof *listed; i++)
        registry_remove(&parts, listed[i], mime);
    for (const struct content *content = mime->contents; content; content = content->next) {
        if (content->subparts && content->subparts->real) {
            unregister(content->subparts);
            content->subparts->holders--; /* the program's hold; this content has another */
        }
    }
}

void mime_free(struct mime *mime)
{
    curl_mime *real = mime->real;
    unregister(mime);
    mime->libcurl->mime_free(real);
    mime_release(mime);
}

bool mime_each_source(struct mime *mime, source_visitor *visit, struct handle *handle)
{
    for (struct content *content = mime ? mime->contents : NULL; content; content = content->next)
        if ((content->reader.read && !visit(handle, &content->source, &content->reader)) ||
            !mime_each_source(content->subparts, visit, handle))
            return false;
    return true;
}

bool mime_each_file(const struct mime *mime, file_visitor *visit, const struct handle *handle)
{
    if (!mime || mime->incomplete)
        return false;
    for (const struct content *content = mime->contents; content; content = content->next)
        if ((content->path[0] && !visit(handle, content->path)) ||
            (content->subparts && !mime_each_file(content->subparts, visit, handle)))
            return false;
    return true;
}
