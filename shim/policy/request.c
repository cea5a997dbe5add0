#include "shim/policy/request.h"

#include <string.h>

#include "shim/policy/headers.h"

static bool is_condition(struct span name)
{
    return span_is_word(name, "If-Match") || span_is_word(name, "If-None-Match") ||
           span_is_word(name, "If-Unmodified-Since");
}

static bool is_key(const struct settings *settings, struct span name)
{
    for (size_t i = 0; i < settings->key_headers.count; i++) {
        if (span_is_word(name, settings->key_headers.words[i]))
            return true;
    }
    return false;
}

/* Where a server might or might not see a header, a condition counts and a key does not: "Name :"
 * is one such case. */
static void note_field(struct request_marks *marks, const struct settings *settings,
                       struct span name, bool has_value)
{
    if (is_condition(span_trim(name)))
        marks->conditional = true;
    if (marks->ended || !is_key(settings, name))
        return;
    if (has_value)
        marks->keyed = true;
    else
        marks->empty_key = true;
}

/* The lines after an entry's first, which go out with it. */
static void note_embedded_lines(struct request_marks *marks, const struct settings *settings,
                                struct span rest, bool surely_sent)
{
    bool more = true;
    while (more) {
        struct span line = span_take_until(&rest, '\n');
        more = line.data[line.length] == '\n';
        if (span_trim(line).length == 0)
            marks->ended = true;
        struct span name = span_take_until(&line, ':');
        note_field(marks, settings, name, surely_sent && span_trim(line).length > 0);
    }
}

void request_note_header(struct request_marks *marks, const struct settings *settings,
                         const char *entry)
{
    struct span rest = span_of(entry);
    struct span value = span_take_until(&rest, '\n');
    bool has_more_lines = entry[value.length] == '\n';
    struct span name = span_take_until(&value, ':');
    bool has_value = span_trim(value).length > 0;

    /* "Name;" sends an empty header, and "Name:" sends none. */
    if (has_value)
        note_field(marks, settings, name, true);
    else if (name.length > 0 && strcmp(entry + name.length - 1, ";") == 0)
        note_field(marks, settings, (struct span){entry, name.length - 1}, false);

    /* libcurl writes the Host line itself, from the entry's first line. */
    if (has_more_lines)
        note_embedded_lines(marks, settings, rest, has_value && !span_is_word(name, "Host"));
}

static bool is_read(const char *method)
{
    static const char reads[][9] = {"GET", "HEAD", "OPTIONS", "TRACE", "QUERY", "PROPFIND"};
    for (size_t i = 0; i < sizeof reads / sizeof *reads; i++) {
        if (strcmp(method, reads[i]) == 0)
            return true;
    }
    return false;
}

enum request_kind request_kind(const struct settings *settings, const char *method,
                               struct request_marks marks)
{
    if (settings->idempotent == IDEMPOTENT_NO)
        return REQUEST_UNSAFE;
    if (is_read(method))
        return REQUEST_READ;
    if (marks.keyed)
        return REQUEST_KEYED_WRITE;
    if (settings->idempotent == IDEMPOTENT_YES)
        return REQUEST_IDEMPOTENT_WRITE;
    /* The retry of a conditional write could report the first attempt's success as a 412. */
    bool repeatable = strcmp(method, "PUT") == 0 || strcmp(method, "DELETE") == 0;
    return repeatable && !marks.conditional ? REQUEST_IDEMPOTENT_WRITE : REQUEST_UNSAFE;
}

bool request_wants_key(const struct settings *settings, const char *method,
                       struct request_marks marks)
{
    return settings->inject_key && settings->key_headers.count > 0 &&
           settings->idempotent == IDEMPOTENT_AUTO && !marks.empty_key && !marks.ended &&
           request_kind(settings, method, marks) == REQUEST_UNSAFE;
}

bool request_has_exceptions(const struct settings *settings)
{
    return settings->retry_keyless_unsent || settings->retry_keyless_statuses;
}
