#include "shim/policy/span.h"

#include <string.h>

static char ascii_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

struct span span_from(struct span text, size_t offset)
{
    return (struct span){text.data + offset, text.length - offset};
}

struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

struct span span_trim(struct span text)
{
    while (text.length > 0 && ascii_is_space(text.data[0]))
        text = span_from(text, 1);
    while (text.length > 0 && ascii_is_space(text.data[text.length - 1]))
        text.length--;
    return text;
}

struct span span_take_until(struct span *rest, char separator)
{
    struct span taken = *rest;
    if (taken.length == 0)
        return taken;
    const char *found = memchr(taken.data, separator, taken.length);
    if (found)
        taken.length = (size_t)(found - taken.data);
    *rest = span_from(*rest, found ? taken.length + 1 : taken.length);
    return taken;
}

void span_copy_lower(struct span text, char *buffer, size_t size)
{
    size_t length = text.length < size ? text.length : size - 1;
    for (size_t i = 0; i < length; i++)
        buffer[i] = ascii_lower(text.data[i]);
    buffer[length] = '\0';
}

bool span_equals(struct span a, struct span b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

bool span_is_word(struct span text, const char *word)
{
    for (size_t i = 0; i < text.length; i++) {
        if (!word[i] || ascii_lower(text.data[i]) != ascii_lower(word[i]))
            return false;
    }
    return !word[text.length];
}

bool span_take_number(struct span *text, int64_t *number)
{
    int64_t value = 0;
    size_t digits = 0;
    for (; digits < text->length && ascii_is_digit(text->data[digits]); digits++) {
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, text->data[digits] - '0', &value))
            return false;
    }
    if (digits == 0)
        return false;
    *text = span_from(*text, digits);
    *number = value;
    return true;
}

/* As lenient as libcurl about what follows the three digits, so that both see the same status. */
