/* What a mime body is made of, as far as that decides whether it can be sent again.
 *
 * The record is counted, because libcurl's copy of a handle calls our callbacks after the program
 * has freed the original. Hold, release and the visitors all take NULL. */
#pragma once

#include "shim/transfer/source.h"

struct mime;

/* NULL for an object that redial does not know. */
struct mime *mime_find(const curl_mime *real);
struct mime *mime_find_by_part(const curl_mimepart *part);

curl_mime *mime_real(const struct mime *mime);

void mime_hold(struct mime *mime);
void mime_release(struct mime *mime);

/* Each stands in for the libcurl call of the same name. */
curl_mime *mime_init(const struct libcurl *libcurl, CURL *easy);
curl_mimepart *mime_addpart(struct mime *mime);
CURLcode mime_data_cb(struct mime *mime, curl_mimepart *part, curl_off_t size,
                      const struct reader *reader, curl_free_callback free_data);
CURLcode mime_filedata(struct mime *mime, curl_mimepart *part, const char *path);
CURLcode mime_subparts(struct mime *mime, curl_mimepart *part, curl_mime *subparts);
void mime_free(struct mime *mime);

typedef bool source_visitor(struct handle *handle, struct source *source,
                            const struct reader *reader);
typedef bool file_visitor(const struct handle *handle, const char *path);

/* Both stop at the first false. Visiting files also gives false if any part is unknown. */
bool mime_each_source(struct mime *mime, source_visitor *visit, struct handle *handle);
bool mime_each_file(const struct mime *mime, file_visitor *visit, const struct handle *handle);
