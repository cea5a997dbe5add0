#include "tests/support/bytes.h"

#include <endian.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/check.h"

struct block {
    struct block *next;
    max_align_t data[];
};

static struct block *_Atomic blocks;

void *lasting(size_t size)
{
    struct block *block = calloc(1, sizeof *block + size);
    must(block);
    block->next = atomic_exchange(&blocks, block);
    return block->data;
}

char *text_of(const char *pattern, ...)
{
    char *printed;
    va_list arguments;
    va_start(arguments, pattern);
    int size = vasprintf(&printed, pattern, arguments);
    va_end(arguments);
    must(size >= 0);
    char *text = memcpy(lasting((size_t)size + 1), printed, (size_t)size);
    free(printed);
    return text;
}

int occurrences(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text += strlen(part))
        count++;
    return count;
}

void bytes_add(struct bytes *bytes, const void *data, size_t size)
{
    if (bytes->size + size >= bytes->capacity) {
        bytes->capacity = 2 * bytes->size + size + 64;
        char *larger = lasting(bytes->capacity);
        if (bytes->size)
            memcpy(larger, bytes->data, bytes->size);
        bytes->data = larger;
    }
    memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
    bytes->data[bytes->size] = '\0';
}

void bytes_clear(struct bytes *bytes)
{
    bytes->size = 0;
    bytes_add(bytes, "", 0);
}

bool bytes_equal(struct bytes a, struct bytes b)
{
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

static uint64_t pattern_word(uint64_t index)
{
    uint64_t word = (index + 1) * 0x9e3779b97f4a7c15;
    return htole64(word ^ word >> 29);
}

void pattern_fill(void *buffer, uint64_t offset, size_t size)
{
    for (char *out = buffer; size;) {
        uint64_t word = pattern_word(offset / sizeof word);
        size_t skip = offset % sizeof word, taken = sizeof word;
        if (skip || size < sizeof word) {
            taken = 1;
            *out = ((const char *)&word)[skip];
        } else {
            memcpy(out, &word, sizeof word);
        }
        out += taken;
        offset += taken;
        size -= taken;
    }
}

struct bytes pattern_bytes(size_t size)
{
    struct bytes bytes = {.data = lasting(size + 1), .size = size, .capacity = size + 1};
    pattern_fill(bytes.data, 0, size);
    return bytes;
}
