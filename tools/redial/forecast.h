/* Plays one failure, again and again, through the library's own verdict. */
#pragma once

#include "shim/policy/verdict.h"

enum { FORECAST_ROWS = 12 };

struct time_range {
    int64_t least_ms, most_ms;
};

/* Starts count from the first failure, as if every attempt failed at once. */
struct forecast_retry {
    int32_t attempt;
    struct time_range wait, start;
};

struct forecast {
    enum failure_class class;
    int32_t attempts;      /* with the shortest waits, which leave room for the most */
    int32_t sure_attempts; /* with the longest */
    enum abort_reason reason;
    bool outcome_unknown;
    /* When there are more retries than rows, the last row is the last retry. */
    struct forecast_retry retries[FORECAST_ROWS];
    size_t row_count;
};

struct forecast forecast_make(const struct settings *settings, const struct request *request,
                              const struct failure *failure);

/* Ceilings over every sequence of failures and server waits, short of a resumed download. */
struct worst_case {
    int32_t attempts;
    int64_t attempt_ms; /* 0 if nothing limits one attempt, */
    int64_t total_ms;   /* and then this is 0 too */
};

struct worst_case forecast_worst_case(const struct settings *settings,
                                      const struct request *request);
