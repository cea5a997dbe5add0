#include "shim/policy/headers.h"

#include <string.h>

enum { DATE_BYTES = 80 };

int status_line_parse(struct span line)
{
    if (line.length < strlen("HTTP/2 200") || memcmp(line.data, "HTTP/", strlen("HTTP/")) != 0 ||
        !ascii_is_digit(line.data[strlen("HTTP/")]))
        return 0;
    size_t at = strlen("HTTP/2");
    if (line.data[at] == '.' && ascii_is_digit(line.data[at + 1]))
        at += 2;
    if (!ascii_is_space(line.data[at++]))
        return 0;
    while (at < line.length && !ascii_is_digit(line.data[at]) && ascii_is_space(line.data[at]))
        at++;

    const char *code = line.data + at;
    if (line.length - at < 3 || code[0] == '0' || !ascii_is_digit(code[0]) ||
        !ascii_is_digit(code[1]) || !ascii_is_digit(code[2]))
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
