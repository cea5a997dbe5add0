/* May the body of one reply be finished from another? In any doubt, no. */
#pragma once

#include "shim/policy/headers.h"

/* Which bytes of which version of a resource a 200 or 206 carries. Spans borrow from its block, and
 * a number is -1 where it is not known. */
struct representation {
    int status;
    struct span etag;
    struct span last_modified;
    struct span encoding; /* empty for none */
    bool delimited;       /* its headers say how to tell the end from a cut */
    bool transfer_coded;  /* by more than chunking */
    int64_t first, last, total;
};

enum continuation {
    CONTINUE_NOT,
    CONTINUE_BY_RANGE,
    CONTINUE_FROM_START, /* and drop what the program has already */
};

/* False for any other status, and for headers that are malformed or contradict each other. */
bool representation_read(int status, struct span block, struct representation *read);

/* What If-Range can carry for the reply in `block`. Empty if it has no strong validator. */
struct span representation_validator(const struct representation *reply, struct span block,
                                     const struct calendar *calendar);

/* How to ask for the rest, after `delivered_bytes`. If libcurl `decodes` the body, those are not
 * the bytes that a range counts. */
enum continuation continuation_plan(const struct representation *original, struct span validator,
                                    bool decodes, int64_t delivered_bytes);

/* How the answer to that request continues the original. */
enum continuation continuation_check(const struct representation *original,
                                     const struct representation *answer, enum continuation plan,
                                     int64_t delivered_bytes);
