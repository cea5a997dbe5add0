#include "shim/policy/backoff.h"

#include <sys/param.h>

#include "shim/policy/saturate.h"

int64_t backoff_between(int64_t low, int64_t high, uint32_t random)
{
    if (random == UINT32_MAX)
        return high;
    /* choices * random / 2^32, in halves so that nothing overflows. */
    uint64_t choices = (uint64_t)(high - low) + 1;
    return low + (int64_t)((choices >> 32) * random + ((choices & UINT32_MAX) * random >> 32));
}

static int64_t own_or(int64_t own, int64_t general)
{
    return own == INHERIT ? general : own;
}

int64_t backoff_delay_ms(const struct settings *settings, enum failure_class class,
                         const struct history *history, uint32_t random)
{
    const struct class_shape *shape = &settings->shapes[class];
    int64_t cap = own_or(shape->max_delay_ms, settings->max_delay_ms);
    int64_t base = MIN(cap, own_or(shape->base_delay_ms, settings->base_delay_ms));
    int doublings = settings->backoff == BACKOFF_FIXED ? 0 : MIN(history->failures, 62);
    int64_t delay = MIN(cap, saturating_multiply(base, INT64_C(1) << doublings));

    switch (settings->jitter) {
    case JITTER_FULL:
        return backoff_between(0, delay, random);
    case JITTER_EQUAL:
        return backoff_between(delay - delay / 2, delay, random);
    case JITTER_ADDITIVE:
        return backoff_between(delay, saturating_multiply(delay, 2), random);
    case JITTER_DECORRELATED: {
        /* Capping the range and not the draw keeps callers from bunching up at the cap. */
        int64_t highest = saturating_multiply(MAX(base, history->last_wait_ms), 3);
        return backoff_between(base, MIN(cap, highest), random);
    }
    case JITTER_NONE:
        break;
    }
    return delay;
}
