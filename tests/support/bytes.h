/* Memory for tests. What these functions return lives until the process ends, and a leak checker
 * does not count it, so tests free nothing. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* `data` always ends in a NUL that `size` leaves out. Start from NO_BYTES. */
struct bytes {
    char *data;
    size_t size;
    size_t capacity;
};
#define NO_BYTES ((struct bytes){.data = ""})

void bytes_add(struct bytes *bytes, const void *data, size_t size);
void bytes_clear(struct bytes *bytes);
bool bytes_equal(struct bytes a, struct bytes b);

/* An endless stream that never repeats, so that a byte out of place shows. */
void pattern_fill(void *buffer, uint64_t offset, size_t size);
struct bytes pattern_bytes(size_t size);

/* Zeroed. */
__attribute__((returns_nonnull)) void *lasting(size_t size);
__attribute__((returns_nonnull, format(printf, 1, 2))) char *text_of(const char *pattern, ...);
int occurrences(const char *text, const char *part);
