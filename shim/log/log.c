/* The events: their levels and fields. */
#include "shim/log/log.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "shim/log/emit.h"
#include "shim/process/process.h"

enum { METHOD_BYTES = 64 };

bool log_target_parse(const char *text, struct log_target *target)
{
    struct span rest = span_of(text);
    struct span word = span_take_until(&rest, ':');
    const char *path = text[word.length] == ':' ? rest.data : NULL;
    if (path && !*path)
        return false;

    if (span_is_word(word, "syslog"))
        *target = (struct log_target){SINK_SYSLOG, path};
    else if (span_is_word(word, "file") && path)
        *target = (struct log_target){SINK_FILE, path};
    else if (span_is_word(word, "stderr") && !path)
        *target = (struct log_target){SINK_STDERR, NULL};
    else
        return false;
    return true;
}

static bool is_observed(const struct transfer_event *event)
{
    return event->settings->mode == MODE_OBSERVE && event->kind != EVENT_RECOVERED;
}

static enum log_level level_of(const struct transfer_event *event)
{
    if (event->kind == EVENT_RETRY || is_observed(event))
        return LEVEL_INFO;
    if (event->kind == EVENT_RECOVERED)
        return LEVEL_NOTICE;
    /* A plain 404 is the program's business, and should page nobody. */
    bool routine = event->verdict.reason == REASON_PERSISTENT && !event->verdict.outcome_unknown;
    return routine ? LEVEL_WARNING : LEVEL_ERR;
}

static const char *name_of(const struct transfer_event *event)
{
    if (event->kind == EVENT_RECOVERED)
        return "recovered";
    if (event->kind == EVENT_RETRY)
        return is_observed(event) ? "would_retry" : "retry";
    return is_observed(event) ? "would_abort" : "abort";
}

/* `reason` may be NULL. */
static void begin_line(struct log_line *line, const char *event, const char *reason)
{
    line->length = 0;
    line_add_text(line, "event", event);
    line_add_text(line, "reason", reason);
    line_add_text(line, "program", process_name());
}

/* Some programs put a whole request line, and even headers, into CURLOPT_CUSTOMREQUEST. */
static void add_method(struct log_line *line, const char *method)
{
    if (!method)
        return;
    char word[METHOD_BYTES];
    (void)snprintf(word, sizeof word, "%.*s", (int)strcspn(method, " \t\r\n"), method);
    line_add_text(line, "method", word);
}

static void add_attempt(struct log_line *line, const struct transfer_event *event)
{
    line_add_text(line, "rule", event->settings->rule_name);
    add_method(line, event->method);
    line_add_text(line, "origin", event->origin);
    line_add_text(line, "path", event->path);
    line_add_text(line, "class", class_name(event->verdict.class));
    line_add_number(line, "status", event->status);
    line_add_number(line, "code", event->code);
}

static void add_wait(struct log_line *line, const struct transfer_event *event)
{
    line_add_number(line, "attempt", event->attempts);
    line_add_number(line, "delay_ms", event->verdict.delay_ms);
    if (event->resume_offset >= 0)
        line_add_number(line, "offset", event->resume_offset);
}

static void add_ending(struct log_line *line, const struct transfer_event *event)
{
    line_add_number(line, "attempts", event->attempts);
    line_add_number(line, "elapsed_ms", event->elapsed_ms);
    if (event->kind != EVENT_ABORT)
        return;
    line_add_text(line, "outcome", event->verdict.outcome_unknown ? "unknown" : NULL);
    line_add_text(line, "key", event->injected_key);
}

void log_transfer(const struct log_target *target, const struct transfer_event *event)
{
    enum log_level level = level_of(event);
    if (level > event->settings->log_level)
        return;
    int saved_errno = errno;
    struct log_line line;
    begin_line(&line, name_of(event),
               event->kind == EVENT_ABORT ? reason_name(event->verdict.reason) : NULL);
    add_attempt(&line, event);
    if (event->kind == EVENT_RETRY)
        add_wait(&line, event);
    else
        add_ending(&line, event);
    log_emit(target, level, level == LEVEL_ERR || is_observed(event), &line);
    errno = saved_errno;
}

static void log_fault(const struct log_target *target, const char *event, const char *file,
                      unsigned line_number, const char *message)
{
    int saved_errno = errno;
    struct log_line line;
    begin_line(&line, event, NULL);
    line_add_text(&line, "file", file);
    line_add_number(&line, "line", line_number);
    line_add_text(&line, "message", message);
    log_emit(target, LEVEL_ERR, true, &line);
    errno = saved_errno;
}

void log_config_error(const struct log_target *target, const char *file, unsigned line,
                      const char *message)
{
    log_fault(target, "config_error", file, line, message);
}

void log_state_error(const struct log_target *target, const char *file, const char *message)
{
    log_fault(target, "state_error", file, 0, message);
}

void log_config_loaded(const struct log_target *target, enum log_level threshold, const char *file,
                       uint64_t hash)
{
    if (LEVEL_NOTICE > threshold)
        return;
    int saved_errno = errno;
    char digits[sizeof hash * 2 + 1];
    (void)snprintf(digits, sizeof digits, "%016" PRIx64, hash);
    struct log_line line;
    begin_line(&line, "config_loaded", NULL);
    line_add_text(&line, "file", file);
    line_add_text(&line, "hash", digits);
    log_emit(target, LEVEL_NOTICE, false, &line);
    errno = saved_errno;
}
