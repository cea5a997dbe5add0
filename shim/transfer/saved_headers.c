#include "shim/transfer/saved_headers.h"

#include <stdlib.h>
#include <string.h>

enum { ORIGIN_PLAIN_HEADER = 1, EVERY_ORIGIN = 0x1f };

struct saved_header {
    struct saved_header *next;
    int request;
    unsigned origin;
    char *value;
    char name[];
};

static struct saved_header *copy_header(const struct curl_header *header, int request)
{
    struct saved_header *copy =
        calloc(1, sizeof *copy + strlen(header->name) + strlen(header->value) + 2);
    if (!copy)
        return NULL;
    copy->request = request;
    copy->origin = header->origin;
    copy->value = stpcpy(copy->name, header->name) + 1;
    stpcpy(copy->value, header->value);
    return copy;
}

static bool has_request(const struct libcurl *libcurl, CURL *easy, int request)
{
    struct curl_header *header = NULL;
    const CURLHcode code = libcurl->easy_header(easy, "Date", 0, EVERY_ORIGIN, request, &header);
    return code == CURLHE_OK || code == CURLHE_MISSING;
}

bool saved_headers_take(struct saved_headers *saved, const struct libcurl *libcurl, CURL *easy)
{
    if (!libcurl->easy_nextheader)
        return true;
    struct saved_header **end = &saved->first;
    for (int request = 0; has_request(libcurl, easy, request); request++) {
        saved->last_request = request;
        struct curl_header *header = NULL;
        while ((header = libcurl->easy_nextheader(easy, EVERY_ORIGIN, request, header))) {
            *end = copy_header(header, request);
            if (!*end)
                return false;
            end = &(*end)->next;
        }
    }
    return true;
}

void saved_headers_free(struct saved_headers *saved)
{
    for (struct saved_header *header = saved->first, *next; header; header = next) {
        next = header->next;
        free(header);
    }
}

static bool is_among(const struct saved_headers *saved, const struct saved_header *header,
                     unsigned origins, int request)
{
    return header->origin & origins & EVERY_ORIGIN &&
           header->request == (request == -1 ? saved->last_request : request);
}

bool saved_headers_print(const struct saved_headers *saved, struct buffer *block)
{
    for (const struct saved_header *header = saved->first; header; header = header->next)
        if (is_among(saved, header, ORIGIN_PLAIN_HEADER, -1) &&
            !(buffer_append(block, header->name, strlen(header->name)) &&
              buffer_append(block, ": ", 2) &&
              buffer_append(block, header->value, strlen(header->value)) &&
              buffer_append(block, "\r\n", 2)))
            return false;
    return true;
}

static bool is_named(const struct saved_header *header, const char *name)
{
    return span_is_word((struct span){header->name, strlen(header->name)}, name);
}

static struct curl_header describe(const struct saved_headers *saved, struct saved_header *header,
                                   unsigned origins)
{
    struct curl_header described = {
        .name = header->name, .value = header->value, .origin = header->origin, .anchor = header};
    for (const struct saved_header *other = saved->first; other; other = other->next) {
        if (other == header)
            described.index = described.amount;
        if (is_among(saved, other, origins, header->request) && is_named(other, header->name))
            described.amount++;
    }
    return described;
}

CURLHcode saved_headers_find(struct saved_headers *saved, const char *name, size_t index,
                             unsigned origins, int request, struct curl_header **header)
{
    if (!name || !header || !origins || origins > EVERY_ORIGIN || request < -1)
        return CURLHE_BAD_ARGUMENT;
    if (!saved || !saved->first)
        return CURLHE_NOHEADERS;
    if (request > saved->last_request)
        return CURLHE_NOREQUEST;

    size_t seen = 0;
    for (struct saved_header *each = saved->first; each; each = each->next) {
        if (is_among(saved, each, origins, request) && is_named(each, name) && seen++ == index) {
            saved->found = describe(saved, each, origins);
            *header = &saved->found;
            return CURLHE_OK;
        }
    }
    return seen ? CURLHE_BADINDEX : CURLHE_MISSING;
}

struct curl_header *saved_headers_next(struct saved_headers *saved, unsigned origins, int request,
                                       const struct curl_header *previous)
{
    /* The anchor is searched for, not trusted: it may be one of libcurl's. */
    bool past_previous = !previous;
    for (struct saved_header *each = saved ? saved->first : NULL; each; each = each->next) {
        if (past_previous && is_among(saved, each, origins, request)) {
            saved->next = describe(saved, each, origins);
            return &saved->next;
        }
        past_previous = past_previous || each == previous->anchor;
    }
    return NULL;
}
