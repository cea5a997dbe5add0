/* Reads HTTP header lines. Input is untrusted and need not end in NUL; nothing is allocated. */
#pragma once

#include "shim/policy/span.h"

/* The status in a line such as "HTTP/1.1 503 Busy" or "HTTP/2 200", else 0. */
int status_line_parse(struct span line);

/* Finds the next header called `name`, in any letter case, and moves `rest` past it. The value
 * comes without the blanks round it. */
bool header_next(struct span *rest, const char *name, struct span *value);

/* The first such header's value; its data is NULL if there is none. */
struct span header_find(struct span block, const char *name);

/* Seconds since the epoch, or -1. The program's own curl_getdate fits. */
typedef int64_t date_parser(const char *text, const void *context);

struct calendar {
    date_parser *parse; /* NULL makes every date junk */
    const void *context;
    int64_t now_epoch_ms;
};

/* Seconds since the epoch, or -1 for junk. */
int64_t header_date(const struct calendar *calendar, struct span value);
