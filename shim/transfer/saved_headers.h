/* A copy of what curl_easy_header and curl_easy_nextheader know of one transfer. */
#pragma once

#include "shim/real/libcurl.h"
#include "shim/transfer/buffer.h"

struct saved_headers {
    struct saved_header *first;
    int last_request;
    struct curl_header found; /* one for each call, so that a look-up does not upset a walk */
    struct curl_header next;
};

/* Takes nothing from a libcurl without the two calls. False if memory ran out. */
bool saved_headers_take(struct saved_headers *saved, const struct libcurl *libcurl, CURL *easy);
void saved_headers_free(struct saved_headers *saved);

/* Appends the final reply's headers as lines. */
bool saved_headers_print(const struct saved_headers *saved, struct buffer *block);

/* As libcurl's two calls. NULL stands for a transfer without headers. */
CURLHcode saved_headers_find(struct saved_headers *saved, const char *name, size_t index,
                             unsigned origins, int request, struct curl_header **header);
struct curl_header *saved_headers_next(struct saved_headers *saved, unsigned origins, int request,
                                       const struct curl_header *previous);
