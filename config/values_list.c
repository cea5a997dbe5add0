/* Values that are lists of names or globs. */
#include <string.h>

#include "config/hosts.h"
#include "config/text.h"
#include "config/values.h"

#define STRAY_MARK                                                                                 \
    "holds a ';' or '#'; set items apart with commas, and put a space before a comment"

/* As in "[GET]", from a YAML list. An IPv6 address has colons. */
static bool is_word_in_brackets(const char *item, size_t length)
{
    return *item == '[' && length > strlen("[ab]") && strcspn(item, "]:") == length - 1;
}

/* What is wrong with a glob of any kind, or NULL. */
static const char *check_glob(const char *item)
{
    size_t length = strlen(item);
    if (!length)
        return "is empty";
    if (strchr(item, '"') || *item == '\'' || item[length - 1] == '\'')
        return "has a quote without its partner";
    if (item[length - 1] == ';' || item[length - 1] == '#')
        return STRAY_MARK;
    if (*item == '!')
        return "cannot be negated; put a rule with 'mode = off' first";
    if (strpbrk(item, "{}"))
        return "has braces, which a glob lacks; use * or list each choice";
    if (item[length - 1] == '\\')
        return "ends in a backslash; a list cannot go on in the next line";
    if (is_word_in_brackets(item, length))
        return "would match only one character; write a list without brackets";
    const char *opening = strrchr(item, '[');
    if (opening && !strchr(opening, ']'))
        return "has a '[' without its ']'";
    return NULL;
}

static const char *check_path(const char *item)
{
    if (*item != '/' && *item != '*')
        return "can match no path; start it with / or *";
    if (strchr(item, '#') || strstr(item, ";/"))
        return STRAY_MARK;
    const char *question = strchr(item, '?');
    return question && strchr(question, '=') ? "has a query, which is never compared" : NULL;
}

static const char *check_item(enum key_type type, char *item)
{
    if (type == TYPE_HEADER_NAMES)
        return text_is_token(item, ".") ? NULL : "is not a header name";
    const char *cause = check_glob(item);
    if (cause)
        return cause;
    if (type == TYPE_PATHS)
        return check_path(item);
    if (type == TYPE_METHODS && !text_is_token(text_upper(item), "*?[]!"))
        return "is not a method or a glob";
    if (type == TYPE_PROGRAMS && strchr(item, '/'))
        return "is a path; give the executable's base name";
    if (type == TYPE_PROGRAMS && strpbrk(item, ";#"))
        return STRAY_MARK;
    return NULL;
}

/* A lasting copy of the item in the form that is compared, or NULL. */
static const char *read_item(const struct assignment *to, char *item)
{
    char host[HOST_PATTERN_BYTES];
    const char *word = item;
    const char *cause = check_item(to->key->type, item);
    if (!cause && to->key->type == TYPE_HOSTS) {
        cause = host_pattern(item, host);
        word = host;
    }
    if (!cause)
        return arena_copy(to->arena, word, strlen(word));
    value_refuse(to, item, cause);
    return NULL;
}

static size_t most_items(const char *text)
{
    size_t count = 1;
    for (; *text; text++)
        count += *text == ',' || text_is_blank(*text);
    return count;
}

void value_assign_list(const struct assignment *to, char *text)
{
    const char **words = (const char **)arena_take(to->arena, most_items(text) * sizeof *words);
    if (!words)
        return;
    struct word_list *list = value_field(to);
    *list = (struct word_list){words, 0};
    if (to->key->type == TYPE_HEADER_NAMES && value_is_none(text))
        return;
    for (char *item; (item = text_next_item(&text));) {
        words[list->count] = read_item(to, item);
        list->count += words[list->count] != NULL;
    }
}
