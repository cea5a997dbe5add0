/* Growable bytes. A zeroed buffer is empty, and a failed call leaves it as it was. */
#pragma once

#include "shim/policy/span.h"

struct buffer {
    char *data;
    size_t length;
    size_t capacity;
};

bool buffer_reserve(struct buffer *buffer, size_t capacity);
bool buffer_append(struct buffer *buffer, const void *data, size_t length);

/* Stores a string with its NUL. NULL empties the buffer, and buffer_text gives NULL back. */
bool buffer_set_text(struct buffer *buffer, const char *text);
const char *buffer_text(const struct buffer *buffer);

struct span buffer_span(const struct buffer *buffer);

/* Empties it, and keeps the memory for the next use unless that is more than `keep_bytes`. */
void buffer_clear(struct buffer *buffer, size_t keep_bytes);
void buffer_free(struct buffer *buffer);
