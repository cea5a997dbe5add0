#include "shim/policy/headers.h"

#include <string.h>

enum { DATE_BYTES = 80 };

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static char ascii_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static struct span span_from(struct span text, size_t offset)
{
    return (struct span){text.data + offset, text.length - offset};
}

struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

struct span span_trim(struct span text)
{
    while (text.length > 0 && is_space(text.data[0]))
        text = span_from(text, 1);
    while (text.length > 0 && is_space(text.data[text.length - 1]))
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
    for (; digits < text->length && is_digit(text->data[digits]); digits++) {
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
int status_line_parse(struct span line)
{
    if (line.length < strlen("HTTP/2 200") || memcmp(line.data, "HTTP/", strlen("HTTP/")) != 0 ||
        !is_digit(line.data[strlen("HTTP/")]))
        return 0;
    size_t at = strlen("HTTP/2");
    if (line.data[at] == '.' && is_digit(line.data[at + 1]))
        at += 2;
    if (!is_space(line.data[at++]))
        return 0;
    while (at < line.length && !is_digit(line.data[at]) && is_space(line.data[at]))
        at++;

    const char *code = line.data + at;
    if (line.length - at < 3 || code[0] == '0' || !is_digit(code[0]) || !is_digit(code[1]) ||
        !is_digit(code[2]))
        return 0;
    return (code[0] - '0') * 100 + (code[1] - '0') * 10 + (code[2] - '0');
}

bool header_next(struct span *rest, const char *name, struct span *value)
{
    size_t colon = strlen(name);
    while (rest->length > 0) {
        struct span line = span_take_until(rest, '\n');
        if (line.length > colon && line.data[colon] == ':' &&
            span_is_word((struct span){line.data, colon}, name)) {
            *value = span_trim(span_from(line, colon + 1));
            return true;
        }
    }
    return false;
}

struct span header_find(struct span block, const char *name)
{
    struct span value = {NULL, 0};
    header_next(&block, name, &value);
    return value;
}

int64_t header_date(const struct calendar *calendar, struct span value)
{
    char text[DATE_BYTES];
    if (!calendar->parse || value.length == 0 || value.length >= sizeof text)
        return -1;
    memcpy(text, value.data, value.length);
    text[value.length] = '\0';
    int64_t seconds = calendar->parse(text, calendar->context);
    return seconds < 0 ? -1 : seconds;
}
