/* How many lines a process may send, and how many it has lost. Lock-free. Every entry bears its
 * process's id, so a forked child starts afresh and never reports its parent's losses. */
#pragma once

#include <stdatomic.h>
#include <sys/types.h>

#include "shim/policy/settings.h"

enum { LINES_PER_SECOND = 100 };

/* Starts zeroed. */
struct log_limit {
    _Atomic uint64_t lost;
    _Atomic uint64_t paused_until;
    _Atomic uint64_t taken_until[LEVEL_INFO - LEVEL_ERR + 1][LINES_PER_SECOND];
};

/* Whether a line may go out now. No span of one second admits more than LINES_PER_SECOND a level.
 */
bool limit_admit(struct log_limit *limit, pid_t pid, enum log_level level, int64_t now_ms);

/* Admits nothing for a second. */
void limit_pause(struct log_limit *limit, pid_t pid, int64_t now_ms);

void limit_add_lost(struct log_limit *limit, pid_t pid, int64_t lines);

/* The lines lost since the last call. */
int64_t limit_take_lost(struct log_limit *limit, pid_t pid);
