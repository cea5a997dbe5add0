#include "shim/transfer/buffer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST_BYTES = 56 };

bool buffer_reserve(struct buffer *buffer, size_t capacity)
{
    if (capacity <= buffer->capacity)
        return true;
    const size_t doubled = buffer->capacity ? 2 * buffer->capacity : SMALLEST_BYTES;
    if (capacity < doubled)
        capacity = doubled;

    const int saved_errno = errno;
    char *data = realloc(buffer->data, capacity);
    errno = saved_errno;
    if (!data)
        return false;
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

bool buffer_append(struct buffer *buffer, const void *data, size_t length)
{
    if (!length)
        return true;
    if (!buffer_reserve(buffer, buffer->length + length))
        return false;
    memcpy(buffer->data + buffer->length, data, length);
    buffer->length += length;
    return true;
}

bool buffer_set_text(struct buffer *buffer, const char *text)
{
    if (!text) {
        buffer->length = 0;
        return true;
    }
    const size_t length = strlen(text) + 1;
    if (!buffer_reserve(buffer, length))
        return false;
    memcpy(buffer->data, text, length);
    buffer->length = length;
    return true;
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->length ? buffer->data : NULL;
}

struct span buffer_span(const struct buffer *buffer)
{
    return (struct span){buffer->length ? buffer->data : "", buffer->length};
}

void buffer_clear(struct buffer *buffer, size_t keep_bytes)
{
    buffer->length = 0;
    if (buffer->capacity > keep_bytes)
        buffer_free(buffer);
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
