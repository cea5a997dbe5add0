/* Reads HTTP header lines. Input is untrusted and need not end in NUL; nothing is allocated. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Borrowed bytes. */
struct span {
    const char *data;
    size_t length;
};

/* The status in a line such as "HTTP/1.1 503 Busy" or "HTTP/2 200", else 0. */
int status_line_parse(struct span line);

/* Finds the next header called `name`, in any letter case, and moves `rest` past it. The value
 * comes without the blanks round it. */
bool header_next(struct span *rest, const char *name, struct span *value);

/* The first such header's value; its data is NULL if there is none. */
struct span header_find(struct span block, const char *name);

bool span_equals(struct span a, struct span b);
bool span_is_word(struct span text, const char *word); /* in any letter case */

struct span span_of(const char *text);
struct span span_trim(struct span text); /* of blanks and line ends */

/* Takes what comes before the first `separator`, or all of `rest`, and moves `rest` past both. */
struct span span_take_until(struct span *rest, char separator);

/* Copies as much as fits into `size` bytes, in ASCII lower case whatever the locale, and a NUL. */
void span_copy_lower(struct span text, char *buffer, size_t size);

/* Takes the decimal digits that `text` starts with. False if there are none or too many. */
bool span_take_number(struct span *text, int64_t *number);

/* Seconds since the epoch, or -1. The program's own curl_getdate fits. */
typedef int64_t date_parser(const char *text, const void *context);

struct calendar {
    date_parser *parse; /* NULL makes every date junk */
    const void *context;
    int64_t now_epoch_ms;
};

/* Seconds since the epoch, or -1 for junk. */
int64_t header_date(const struct calendar *calendar, struct span value);
