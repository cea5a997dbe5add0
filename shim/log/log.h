/* Event lines. Any thread may log: a call takes no lock, keeps no descriptor and errno as it was,
 * raises no signal, and never stalls for more than a moment. */
#pragma once

#include "shim/policy/verdict.h"

enum log_sink { SINK_SYSLOG, SINK_STDERR, SINK_FILE };

struct log_target {
    enum log_sink sink;
    const char *path; /* of the file or socket; NULL for the system's socket */
};

/* Reads "syslog", "syslog:SOCKET", "stderr" or "file:PATH". The target borrows from `text`. */
bool log_target_parse(const char *text, struct log_target *target);

enum event_kind { EVENT_RETRY, EVENT_RECOVERED, EVENT_ABORT };

struct transfer_event {
    enum event_kind kind;
    const struct settings *settings; /* names the rule; observing makes it would_retry or _abort */
    const char *method;
    const char *origin;
    const char *path;         /* NULL unless the rule logs paths */
    const char *injected_key; /* or NULL */
    struct verdict verdict;   /* for a recovery, the last retry's */
    int status;
    int code;
    int32_t attempts; /* made so far */
    int64_t elapsed_ms;
    int64_t resume_offset; /* -1 unless resuming */
};

void log_transfer(const struct log_target *target, const struct transfer_event *event);

/* `line` is 0 for a fault of the whole file. */
void log_config_error(const struct log_target *target, const char *file, unsigned line,
                      const char *message);
void log_config_loaded(const struct log_target *target, enum log_level threshold, const char *file,
                       uint64_t hash);
void log_state_error(const struct log_target *target, const char *file, const char *message);
