/* What the tests of resuming share. The file is always FILE_BYTES of pattern_bytes(). */
#pragma once

#include "tests/support/scenario.h"

enum { FILE_BYTES = 300000 };

#define V1 "\"v1\""
#define OLD_DATE "Sun, 06 Nov 1994 08:49:37 GMT"

/* The file from a server that has a strong ETag and honours ranges, and from any other. */
#define RANGED(...) STEP(.body_size = FILE_BYTES, .etag = V1, .ranges = true, __VA_ARGS__)
#define SERVED(...) STEP(.body_size = FILE_BYTES, __VA_ARGS__)
#define CUT_AT(bytes) .fault = FAULT_CLOSE, .fault_after = (bytes)

/* Each of these performs. The second wants the cut's own error, status and bytes. */
void must_download(struct client *client);
void must_stay_cut(struct client *client, size_t delivered_bytes);

void must_be_part_of_file(struct bytes body, size_t offset);
const char *range_of(struct server *server, size_t request);
curl_off_t client_offset(const struct client *client, CURLINFO info);
