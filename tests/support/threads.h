/* Time and background work for tests. */
#pragma once

#include <stdint.h>

#include "tests/support/check.h"

/* Longer than anything takes on a busy machine: reaching it means that something is stuck. */
enum { PATIENCE_MS = 30000 };

#define wait_until(condition)                                                                      \
    for (int64_t give_up_ms = clock_ms() + PATIENCE_MS; !(condition); nap_ms(2))                   \
    (clock_ms() < give_up_ms ? (void)0 : fail("never true: %s", #condition))

/* CLOCK_MONOTONIC, so comparable between processes. */
int64_t clock_ms(void);
void nap_ms(int64_t duration_ms);

/* A detached thread with all signals blocked, so that they reach the code under test. */
void in_background(void *(*work)(void *), void *argument);
