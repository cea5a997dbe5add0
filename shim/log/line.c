#include "shim/log/line.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { ESCAPE_BYTES = sizeof "\\u0000" };

static void append(struct log_line *line, const char *text, size_t length)
{
    if (length > sizeof line->text - line->length)
        return;
    memcpy(line->text + line->length, text, length);
    line->length += length;
}

static void append_string(struct log_line *line, const char *text)
{
    append(line, text, strlen(text));
}

/* The length of the well-formed UTF-8 sequence of two bytes or more at `text`, else 0. */
static size_t utf8_decode(const unsigned char *text, uint32_t *character)
{
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (text[0] < 0xc0 || text[0] > 0xf4)
        return 0;
    size_t length = 2U + (text[0] >= 0xe0) + (text[0] >= 0xf0);
    uint32_t value = text[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (text[i] & 0x3fU);
    }
    if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 0;
    *character = value;
    return length;
}

/* Controls, and the characters that break a line or turn the text round in a viewer. */
static bool is_disruptive(uint32_t character)
{
    return character < ' ' || (character >= 0x7f && character <= 0x9f) ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

/* Appends one character, escaped as in JSON, and returns how many bytes of `text` it was. */
static size_t append_character(struct log_line *line, const char *text)
{
    static const char specials[] = "\"\\\n\r\t";
    static const char letters[] = "\"\\nrt";
    const char *special = strchr(specials, *text);
    if (special) {
        append(line, (const char[]){'\\', letters[special - specials]}, 2);
        return 1;
    }

    uint32_t character = (unsigned char)*text;
    size_t length = character < 0x80 ? 1 : utf8_decode((const unsigned char *)text, &character);
    if (length > 0 && !is_disruptive(character)) {
        append(line, text, length);
        return length;
    }
    char escape[ESCAPE_BYTES];
    (void)snprintf(escape, sizeof escape, "\\u%04x", character & 0xffff);
    append_string(line, escape);
    return length > 0 ? length : 1;
}

static bool needs_quotes(const char *value)
{
    for (const unsigned char *c = (const unsigned char *)value; *c; c++) {
        if (*c <= ' ' || *c > '~' || strchr("\"'=\\", *c))
            return true;
    }
    return !*value;
}

void line_add_text(struct log_line *line, const char *key, const char *value)
{
    if (!value)
        return;
    const char *quote = needs_quotes(value) ? "\"" : "";
    append_string(line, line->length > 0 ? " " : "");
    append_string(line, key);
    append_string(line, "=");
    append_string(line, quote);
    size_t limit = line->length + LINE_VALUE_BYTES;
    while (*value && line->length < limit)
        value += append_character(line, value);
    append_string(line, *value ? "..." : "");
    append_string(line, quote);
}

void line_add_number(struct log_line *line, const char *key, int64_t value)
{
    char digits[sizeof "-9223372036854775808"];
    (void)snprintf(digits, sizeof digits, "%" PRId64, value);
    line_add_text(line, key, digits);
}
