/* What the two runs of a sequence must agree on, as lines of text. */
#pragma once

#include <stdio.h>

#include "tests/support/bytes.h"

/* A transfer's events in their order. They count only if it was not retried. */
extern struct bytes trace;
/* Everything else. */
extern struct bytes journal;

__attribute__((format(printf, 2, 3))) void put(struct bytes *text, const char *pattern, ...);
/* Ends a line with the data's size and start, and a hash if there is more. */
void put_data(struct bytes *text, const char *data, size_t size);
/* Bytes of lower-case text that never repeat, from that offset. */
void put_letters(struct bytes *text, size_t offset, size_t size);

/* Shows all that led up to the first difference, and how each run went on. */
void print_difference(FILE *out, const char *bare, const char *preloaded);
