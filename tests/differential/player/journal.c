#include "tests/differential/player/journal.h"

#include <stdarg.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "tests/support/check.h"

enum { SHOWN_BYTES = 300, LETTER_COUNT = 256 * 1024 };

struct bytes trace = {.data = ""}, journal = {.data = ""};

void put(struct bytes *text, const char *pattern, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, pattern);
    const size_t size = (size_t)vsnprintf(line, sizeof line, pattern, arguments);
    va_end(arguments);
    must(size < sizeof line);
    bytes_add(text, line, size);
}

void put_data(struct bytes *text, const char *data, size_t size)
{
    const size_t limit = memchr(data, '\n', size) ? SHOWN_BYTES : SHOWN_BYTES / 10;
    put(text, " %zu \"", size);
    for (size_t i = 0; i < size && i < limit; i++) {
        if (data[i] == '\r' || data[i] == '\n')
            bytes_add(text, data[i] == '\r' ? "\\r" : "\\n", 2);
        else
            bytes_add(text, data[i] ? data + i : "?", 1);
    }
    if (size > limit)
        put(text, "... %08x", XXH32(data, size, 0));
    put(text, "\"\n");
}

void put_letters(struct bytes *text, size_t offset, size_t size)
{
    static struct bytes letters;
    if (!letters.size) {
        letters = pattern_bytes(LETTER_COUNT);
        for (size_t i = 0; i < letters.size; i++)
            letters.data[i] = (char)('a' + (unsigned char)letters.data[i] % 26);
    }
    must(offset + size <= letters.size);
    bytes_add(text, letters.data + offset, size);
}

static void print_lines(FILE *out, const char *margin, const char *start, const char *end)
{
    for (int size; start < end; start += size + 1) {
        size = (int)strcspn(start, "\n");
        fprintf(out, "%s%.*s\n", margin, size, start);
    }
}

/* The end of the line that holds the transfer's last fact, or of the text. */
static const char *end_of_transfer(const char *text)
{
    const char *last = strstr(text, "\nend\n");
    return last ? last : text + strlen(text);
}

void print_difference(FILE *out, const char *bare, const char *preloaded)
{
    size_t same = 0;
    for (size_t i = 0; bare[i] && bare[i] == preloaded[i]; i++)
        if (bare[i] == '\n')
            same = i + 1;
    print_lines(out, "          ", bare, bare + same);
    print_lines(out, "bare    < ", bare + same, end_of_transfer(bare + same));
    print_lines(out, "redial  > ", preloaded + same, end_of_transfer(preloaded + same));
}
