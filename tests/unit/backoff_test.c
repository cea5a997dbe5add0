#include <criterion/criterion.h>
#include <inttypes.h>

#include "shim/policy/backoff.h"
#include "tests/unit/policy_fixture.h"

/* The shortest and the longest wait. */
static const char *range_of(const char *config, enum failure_class class, struct history history)
{
    const struct settings *settings = settings_from(config);
    return text_of("%" PRId64 "..%" PRId64, backoff_delay_ms(settings, class, &history, 0),
                   backoff_delay_ms(settings, class, &history, UINT32_MAX));
}

static const char *range_of_retry(const char *config, int32_t retry)
{
    return range_of(config, CLASS_TRANSIENT, (struct history){.failures = retry - 1});
}

static const char *range_after_wait(int64_t last_wait_ms)
{
    return range_of("jitter = decorrelated", CLASS_TRANSIENT,
                    (struct history){.last_wait_ms = last_wait_ms});
}

Test(backoff, the_wait_doubles_up_to_the_cap)
{
    must_str(range_of_retry("", 1), "500..1000");
    must_str(range_of_retry("", 4), "4000..8000");
    must_str(range_of_retry("", 6), "10000..20000");
    must_str(range_of_retry("", INT32_MAX), "10000..20000");
    must_str(range_of_retry("backoff = fixed", 4), "500..1000");
    must_str(range_of_retry("base_delay = 0", 100), "0..0");
}

Test(backoff, each_jitter_has_its_range)
{
    must_str(range_of_retry("jitter = none", 2), "2000..2000");
    must_str(range_of_retry("jitter = full", 2), "0..2000");
    must_str(range_of_retry("jitter = equal", 2), "1000..2000");
    must_str(range_of_retry("jitter = additive", 2), "2000..4000");
    must_str(range_after_wait(0), "1000..3000");
    must_str(range_after_wait(2500), "1000..7500");
    must_str(range_after_wait(INT64_MAX), "1000..20000");
}

Test(backoff, a_class_has_its_own_shape)
{
    const struct history first = {0};
    must_str(range_of("", CLASS_TIMEOUT, first), "250..500");
    must_str(range_of("throttled.base_delay = 4s", CLASS_THROTTLED, first), "2000..4000");
    must_str(range_of("throttled.base_delay = 4s", CLASS_TRANSIENT, first), "500..1000");
}

Test(backoff, chance_is_spread_evenly)
{
    int hits[4] = {0};
    for (uint32_t step = 0; step < 4096; step++)
        hits[backoff_between(10, 13, step << 20) - 10]++;
    for (size_t i = 0; i < COUNT_OF(hits); i++)
        must_int(hits[i], 1024);
}

Test(backoff, a_draw_stays_in_range_and_rises_with_chance)
{
    const int64_t ends[] = {0, 1, 1000, UINT32_MAX, INT64_C(1) << 40, INT64_MAX - 1, INT64_MAX};
    uint64_t seed = 2;
    for (int round = 0; round < 50000; round++) {
        size_t upper = draw(&seed) % COUNT_OF(ends);
        int64_t low = ends[draw(&seed) % (upper + 1)];
        uint32_t random = draw(&seed);
        int64_t lesser = backoff_between(low, ends[upper], draw(&seed) & random);
        must_at_least(lesser, low);
        must_between(backoff_between(low, ends[upper], random), lesser, ends[upper]);
    }
}
