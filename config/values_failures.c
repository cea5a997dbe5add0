/* Values that name failures: the moves between classes, and retry_keyless. */
#include <string.h>

#include "config/curl_codes.h"
#include "config/text.h"
#include "config/values.h"

enum { FIRST_ERROR_STATUS = 400, LAST_ERROR_STATUS = 599 };

#define STATUSES "a status from 400 to 599, or a range such as 520-524 or 5xx"

struct range {
    int first, last;
};

/* Reads "7" or "7-9". */
static bool parse_range(const char *item, int least, int most, struct range *range)
{
    struct span text = span_of(item);
    int64_t first;
    if (!span_take_number(&text, &first))
        return false;
    int64_t last = first;
    if (text.length && *text.data == '-') {
        text = (struct span){text.data + 1, text.length - 1};
        if (!span_take_number(&text, &last))
            return false;
    }
    *range = (struct range){(int)first, (int)last};
    return !text.length && least <= first && first <= last && last <= most;
}

static bool parse_statuses(const char *item, struct range *range)
{
    if (value_is(item, "4xx"))
        item = "400-499";
    else if (value_is(item, "5xx"))
        item = "500-599";
    return parse_range(item, FIRST_ERROR_STATUS, LAST_ERROR_STATUS, range);
}

static bool parse_errors(const char *item, struct range *range)
{
    if (parse_range(item, 1, CURL_CODE_MAX, range))
        return true;
    range->first = range->last = curl_code_named(item);
    return range->first;
}

static void add_move(const struct assignment *to, enum move_kind kind, struct range range,
                     const char *text, const char *glob)
{
    struct class_move *move = arena_take(to->arena, sizeof *move);
    if (!move)
        return;
    struct section *section = to->section;
    *move = (struct class_move){.kind = kind,
                                .to = to->key->class,
                                .in_default = section->is_default,
                                .first = range.first,
                                .last = range.last,
                                .text = text ? arena_copy(to->arena, text, strlen(text)) : NULL,
                                .glob = glob ? arena_copy(to->arena, glob, strlen(glob)) : NULL};
    *section->moves_end = move;
    section->moves_end = &move->next;
}

static void move_status(const struct assignment *to, const char *item)
{
    struct range range;
    if (parse_statuses(item, &range))
        add_move(to, MOVE_STATUS, range, NULL, NULL);
    else
        value_refuse(to, item, "is not " STATUSES);
}

static void move_error(const struct assignment *to, const char *item)
{
    struct range range;
    if (parse_errors(item, &range))
        add_move(to, MOVE_ERROR, range, NULL, NULL);
    else
        value_refuse(to, item, "is not a CURLcode such as 6 or COULDNT_RESOLVE_HOST");
}

/* Takes the status that a header's or body's value starts with. Returns the rest, or NULL. */
static char *take_statuses(const struct assignment *to, char *text, struct range *range)
{
    char *rest = text + strcspn(text, TEXT_BLANKS);
    if (*rest)
        *rest++ = '\0';
    rest = text_unquote(text_trim(rest));
    if (!parse_statuses(text, range))
        value_refuse(to, text, "is not " STATUSES ", which must come first");
    else if (!*rest)
        value_refuse(to, text, "is not followed by what to look for");
    else
        return rest;
    return NULL;
}

static void move_header(const struct assignment *to, char *text)
{
    struct range range;
    char *name = take_statuses(to, text, &range);
    if (!name)
        return;
    char *glob = strchr(name, ':');
    if (glob) {
        *glob = '\0';
        glob = text_unquote(text_trim(glob + 1));
    }
    if (text_is_token(text_trim(name), "."))
        add_move(to, MOVE_HEADER, range, name, glob && *glob ? glob : NULL);
    else
        value_refuse(to, name, "is not a header name; write STATUS NAME or STATUS NAME: GLOB");
}

static void move_body(const struct assignment *to, char *text)
{
    struct range range;
    const char *sought = take_statuses(to, text, &range);
    if (sought)
        add_move(to, MOVE_BODY, range, sought, NULL);
}

static void allow_keyless(const struct assignment *to, const char *item)
{
    struct settings *settings = &to->section->settings;
    struct range range;
    if (value_is(item, "unsent")) {
        settings->retry_keyless_unsent = true;
    } else if (parse_statuses(item, &range)) {
        struct status_range *statuses = arena_take(to->arena, sizeof *statuses);
        if (!statuses)
            return;
        *statuses =
            (struct status_range){settings->retry_keyless_statuses, range.first, range.last};
        settings->retry_keyless_statuses = statuses;
    } else {
        value_refuse(to, item, "is not unsent, " STATUSES);
    }
}

static void for_each_item(const struct assignment *to, char *list,
                          void (*take)(const struct assignment *, const char *))
{
    for (const char *item; (item = text_next_item(&list));)
        take(to, item);
}

void value_assign_failures(const struct assignment *to, char *text)
{
    enum key_type type = to->key->type;
    if (type == TYPE_MOVE_HEADER)
        move_header(to, text);
    else if (type == TYPE_MOVE_BODY)
        move_body(to, text);
    else if (type == TYPE_MOVE_STATUS)
        for_each_item(to, text, move_status);
    else if (type == TYPE_MOVE_ERROR)
        for_each_item(to, text, move_error);
    else if (!value_is_none(text))
        for_each_item(to, text, allow_keyless);
}
