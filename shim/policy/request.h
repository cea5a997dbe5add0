/* May a request be sent again? */
#pragma once

#include "shim/policy/settings.h"

enum request_kind {
    REQUEST_READ,
    REQUEST_IDEMPOTENT_WRITE,
    REQUEST_KEYED_WRITE,
    REQUEST_UNSAFE, /* keyless, or declared so */
};

/* What the request's own headers say. Zero it, then note each one. */
struct request_marks {
    bool keyed;
    bool conditional;
    bool empty_key; /* it would go out beside an injected one, and the server might read either */
    bool ended;     /* a stray line end has closed the header block, so the rest is body */
};

/* Takes one entry of CURLOPT_HTTPHEADER, and counts only what libcurl would really send. */
void request_note_header(struct request_marks *marks, const struct settings *settings,
                         const char *entry);

/* `method` is as the program set it up, and compared exactly, as servers do. */
enum request_kind request_kind(const struct settings *settings, const char *method,
                               struct request_marks marks);

/* Whether retry_keyless lets some failures of an unsafe request be retried. */
bool request_has_exceptions(const struct settings *settings);

/* Whether inject_key applies: to a request that only the lack of a key makes unsafe. The key goes
 * into the first of key_headers. */
bool request_wants_key(const struct settings *settings, const char *method,
                       struct request_marks marks);
