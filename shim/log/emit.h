/* Takes a finished line past the rate limit to its sink. */
#pragma once

#include "shim/log/line.h"
#include "shim/log/log.h"

/* An `essential` line goes to standard error if the target is not there. May change errno. */
void log_emit(const struct log_target *target, enum log_level level, bool essential,
              struct log_line *line);
