/* Builds one logfmt line, in which no value can pass for another field or another line. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* With its heading a line stays under PIPE_BUF, so that writers never interleave. A value that
 * comes to more than LINE_VALUE_BYTES is cut and ends in "...", which leaves room for all fields.
 */
enum { LINE_BYTES = 3968, LINE_VALUE_BYTES = 512 };

/* Starts with a length of 0. The text does not end in NUL. */
struct log_line {
    size_t length;
    char text[LINE_BYTES];
};

/* A NULL value leaves the field out. */
void line_add_text(struct log_line *line, const char *key, const char *value);
void line_add_number(struct log_line *line, const char *key, int64_t value);
