#include "shim/log/emit.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <syslog.h>
#include <unistd.h>

#include "shim/log/limit.h"
#include "shim/log/sink.h"
#include "shim/log/timestamp.h"
#include "shim/process/process.h"

#define SYSTEM_SOCKET "/dev/log"

static struct log_limit limit;

/* Gives the line the heading that the sink's readers expect. */
static enum delivery deliver(const struct log_target *target, enum log_level level, pid_t pid,
                             const struct log_line *line)
{
    char text[PIPE_BUF];
    int fields = (int)line->length;
    switch (target->sink) {
    case SINK_SYSLOG:
        (void)snprintf(text, sizeof text, "<%d>%s redial[%d]: %.*s", LOG_USER | (int)level,
                       timestamp_syslog(clock_epoch_ms()).text, pid, fields, line->text);
        return sink_syslog(target->path ? target->path : SYSTEM_SOCKET, span_of(text));
    case SINK_FILE:
        (void)snprintf(text, sizeof text, "%s redial[%d]: %.*s\n",
                       timestamp_iso(clock_epoch_ms()).text, pid, fields, line->text);
        return sink_file(target->path, span_of(text));
    case SINK_STDERR:
        break;
    }
    (void)snprintf(text, sizeof text, "redial[%d]: %.*s\n", pid, fields, line->text);
    return sink_stderr(span_of(text));
}

static void emit_admitted(const struct log_target *target, enum log_level level, bool essential,
                          pid_t pid, struct log_line *line)
{
    int64_t lost = limit_take_lost(&limit, pid);
    if (lost > 0)
        line_add_number(line, "suppressed", lost);

    enum delivery delivery = deliver(target, level, pid, line);
    if (delivery == DELIVERY_STALLED)
        limit_pause(&limit, pid, clock_monotonic_ms());
    if (delivery == DELIVERY_ABSENT && essential)
        delivery = deliver(&(struct log_target){.sink = SINK_STDERR}, level, pid, line);

    /* A line that had nowhere to go is not a loss, but it could not report the earlier ones. */
    if (delivery != DELIVERY_DONE)
        limit_add_lost(&limit, pid, delivery == DELIVERY_ABSENT ? lost : lost + 1);
}

void log_emit(const struct log_target *target, enum log_level level, bool essential,
              struct log_line *line)
{
    pid_t pid = getpid();
    if (!limit_admit(&limit, pid, level, clock_monotonic_ms())) {
        limit_add_lost(&limit, pid, 1);
        return;
    }
    /* A thread that was cancelled in a sink would leave its descriptor open. */
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    emit_admitted(target, level, essential, pid, line);
    pthread_setcancelstate(cancel_state, &cancel_state);
}
