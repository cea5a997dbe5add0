/* What redial was allowed to do with a transfer, worked out from the wire and the script alone. */
#pragma once

#include "tests/differential/player/script.h"
#include "tests/differential/player/subject.h"

enum course {
    COURSE_PLAIN, /* no retry was made, or none was allowed */
    COURSE_RETRIED,
    COURSE_RESUMED,
    COURSE_WITHHELD, /* the last reply was dropped, as a write's outcome is unknown */
    COURSE_COUNT,
};

/* Tells the bare run which ending to start from. A retry that was not allowed is COURSE_PLAIN, so
 * that it shows as a request which the bare run lacks. */
struct allowance {
    enum course course;
    size_t attempt;
    bool acted_earlier; /* in an attempt that the bare run skips */
};

bool ending_is_retryable(const struct ending *ending, const struct subject *subject);
/* Whether redial's verdict has to wait for more than the headers. */
bool ending_is_held_long(const struct ending *ending, enum rule rule);

/* After the preloaded run of a transfer. */
struct allowance allowance_of(const struct script *script, const struct subject *subject,
                              CURLcode code);
