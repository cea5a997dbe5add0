/* Where lines go. Each call opens what it needs and closes it again, raises no signal, and may
 * change errno. */
#pragma once

#include "shim/policy/span.h"

enum delivery {
    DELIVERY_DONE,
    DELIVERY_ABSENT,  /* there is nothing to write to */
    DELIVERY_LOST,    /* there is, but it did not take the line */
    DELIVERY_STALLED, /* nor after a wait, which should not be repeated at once */
};

/* A NUL follows the record, and is not counted in its length. */
enum delivery sink_syslog(const char *socket_path, struct span record);

enum delivery sink_file(const char *path, struct span record);
enum delivery sink_stderr(struct span record);
