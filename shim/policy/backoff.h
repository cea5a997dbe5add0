/* How long to wait when the server does not say. */
#pragma once

#include "shim/policy/verdict.h"

/* The wait after a failure of `class` that follows those in `history`. */
int64_t backoff_delay_ms(const struct settings *settings, enum failure_class class,
                         const struct history *history, uint32_t random);

/* Spreads `random` evenly over low..high, both included, and never falls as it rises. */
int64_t backoff_between(int64_t low, int64_t high, uint32_t random);
