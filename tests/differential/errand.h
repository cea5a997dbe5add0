/* The endurance test's transfers, and the server that answers them. A request's path says all about
 * it, so neither side's memory grows. */
#pragma once

#include <stdatomic.h>

#include "tests/support/bytes.h"

enum errand_kind { ERRAND_GET, ERRAND_PUT, ERRAND_POST };

/* What the first attempt meets. */
enum mishap { MISHAP_NONE, MISHAP_BUSY, MISHAP_RESET, MISHAP_CUT, MISHAP_NOT_FOUND };

enum { MOST_CALLERS = 128, MOST_ERRAND_BYTES = 100 * 1000 };

/* The path is these five numbers. Both bodies are `size` bytes of the pattern from `serial`. */
struct errand {
    uint64_t caller; /* which has one errand at a time */
    uint64_t serial;
    uint64_t kind;
    uint64_t mishap;
    uint64_t size;
};

struct errand_counts {
    _Atomic int64_t repeats, resumes, keyed_posts, keyless_posts;
};

extern struct errand_counts errand_counts;

/* Returns its port. It fails the test on a wrong byte, or on a POST repeated without a key. */
int errand_server_start(void);

bool is_pattern(const char *data, uint64_t offset, size_t size);
