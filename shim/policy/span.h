/* Borrowed text, which need not end in NUL. Nothing here allocates or depends on the locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct span {
    const char *data;
    size_t length;
};

static inline bool ascii_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool ascii_is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

struct span span_from(struct span text, size_t offset);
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
