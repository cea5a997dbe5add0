/* The test's syslog socket, rig_path("log"), and the events that arrived on it. A datagram is
 * there as soon as it is sent, so nothing needs to wait for a program that has finished.
 *
 *     must_str(logged("retry", "attempt"), "1,2");
 *     must_str(logged("abort", "reason"), "");      no abort at all */
#pragma once

#include <stddef.h>

/* One field of every such event, joined by commas, with "-" where an event lacks it. */
const char *logged(const char *event, const char *field);
int logged_count(const char *event);
/* The whole datagram. Fails if there is none. */
const char *logged_line(const char *event, int index);
/* Every datagram, one a line. */
const char *logged_text(void);
void logged_forget(void);

/* A field of one logfmt line, unquoted; else NULL. */
const char *logfmt_field(const char *line, const char *field);

/* The rig calls this. */
void events_listen(const char *socket_path);
