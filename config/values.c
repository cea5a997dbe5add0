#include "config/values.h"

#include <string.h>

#include "config/text.h"

bool value_refuse(const struct assignment *to, const char *text, const char *cause)
{
    return faults_add(to->faults, "%s: '%.80s' %s", to->key->name, text, cause);
}

bool value_is(const char *text, const char *word)
{
    return span_is_word(span_of(text), word);
}

bool value_is_none(const char *text)
{
    return value_is(text, "none") || value_is(text, "off") || value_is(text, "no") ||
           value_is(text, "false");
}

/* A relative path starts at the config file's folder, since programs change directory. */
static const char *read_path(const struct assignment *to, const char *path)
{
    if (*path == '~' || *path == '$') {
        value_refuse(to, path, "is not expanded; give the full path");
        return NULL;
    }
    bool from_a_line = to->faults->line > 0;
    if (from_a_line && (strstr(path, "; ") || strstr(path, "# "))) {
        value_refuse(to, path, "seems to hold a comment; put a space before that");
        return NULL;
    }
    const char *file = to->faults->file;
    const char *slash = *path == '/' ? NULL : strrchr(file, '/');
    size_t folder_length = slash ? (size_t)(slash - file) + 1 : 0;
    char *whole = arena_take(to->arena, folder_length + strlen(path) + 1);
    if (whole)
        stpcpy(mempcpy(whole, file, folder_length), path);
    return whole;
}

/* A comment needs no space before it after a word, though it does after a path. */
static void cut_comment_after_word(char *text)
{
    char *mark = text + strcspn(text, ";#");
    const char first = *mark;
    *mark = '\0';
    if (!value_is_none(text) && !value_is(text, "syslog") && !value_is(text, "stderr"))
        *mark = first;
}

static bool is_network_address(const char *path)
{
    return strchr(path, ':') || (strncmp(path, "//", 2) == 0 && path[2] != '/');
}

static void assign_log(const struct assignment *to, char *text)
{
    cut_comment_after_word(text);
    struct log_target target;
    if (!log_target_parse(text, &target)) {
        value_refuse(to, text, "is not one of: syslog, syslog:SOCKET, stderr, file:PATH");
        return;
    }
    if (target.sink == SINK_SYSLOG && target.path && to->faults->line > 0 &&
        is_network_address(target.path))
        value_refuse(to, text, "is not a Unix socket; let the local syslog daemon forward lines");
    else if (target.path)
        target.path = read_path(to, text_unquote(text_trim(strchr(text, ':') + 1)));
    to->section->log = target;
}

static void assign_state(const struct assignment *to, char *text)
{
    cut_comment_after_word(text);
    struct state_options *state = &to->section->state;
    state->shared = !value_is_none(text);
    if (value_is(text, "on") || value_is(text, "yes") || value_is(text, "true"))
        value_refuse(to, text, "is not a folder or off; leave the key out for the default folder");
    else if (state->shared)
        state->folder = read_path(to, text);
}

void value_assign(const struct assignment *to, char *text)
{
    enum key_type type = to->key->type;
    bool may_be_empty = type == TYPE_HEADER_NAMES || type == TYPE_KEYLESS;
    if (!may_be_empty && !text[strspn(text, "," TEXT_BLANKS)])
        faults_add(to->faults, "%s has no value", to->key->name);
    else if (type < TYPE_LOG)
        value_assign_scalar(to, text);
    else if (type == TYPE_LOG)
        assign_log(to, text);
    else if (type == TYPE_STATE)
        assign_state(to, text);
    else if (type < TYPE_KEYLESS)
        value_assign_list(to, text);
    else
        value_assign_failures(to, text);
}
