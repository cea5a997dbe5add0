/* What the policy's tests share. */
#pragma once

#include "shim/policy/verdict.h"
#include "tests/unit/config_fixture.h"

/* 2001-09-09 02:00:00 UTC, a little over 10^9 seconds since the epoch. */
#define FIXTURE_NOW_S INT64_C(1000000800)

/* What a config with these lines after "[default]" gives a request to example.com. */
const struct settings *settings_from(const char *lines);

/* Stands at FIXTURE_NOW_S, and reads dates with libcurl. */
struct calendar fixture_calendar(void);

struct failure reply_failure(int status, const char *headers, const char *body);
struct failure code_failure(int code);
struct failure unsent_failure(void);

/* The next of a sequence that only `seed` decides. */
uint32_t draw(uint64_t *seed);
#define DRAW_FROM(seed, array) (array)[draw(seed) % COUNT_OF(array)]
