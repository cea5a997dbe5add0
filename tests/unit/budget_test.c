#include "shim/policy/budget.h"

#include <criterion/criterion.h>
#include <stdlib.h>

static const struct budget SMALL = {true, 3, 200, 500};
static const int64_t NOON_MS = 1800000000000;
static const int64_t DAY_MS = 24 * 60 * 60 * 1000;

static int drain(uint64_t *bucket, const struct budget *budget, int64_t epoch_ms)
{
    int taken = 0;
    while (bucket_take(bucket, budget, epoch_ms))
        taken++;
    return taken;
}

static uint64_t empty_at(int64_t epoch_ms)
{
    uint64_t bucket = 0;
    cr_assert_eq(drain(&bucket, &SMALL, epoch_ms), 3);
    return bucket;
}

Test(budget, refills_with_time_up_to_its_size)
{
    uint64_t bucket = empty_at(NOON_MS);
    cr_assert_eq(bucket_millitokens(bucket, &SMALL, NOON_MS + 1999), 999);
    cr_assert_eq(bucket_millitokens(bucket, &SMALL, NOON_MS + 2000), 1000);
    cr_assert_eq(bucket_millitokens(bucket, &SMALL, NOON_MS + 40 * DAY_MS), 3000);
}

Test(budget, five_successes_earn_one_retry)
{
    uint64_t bucket = empty_at(NOON_MS);
    for (int i = 0; i < 5; i++) {
        cr_assert_not(bucket_take(&bucket, &SMALL, NOON_MS));
        bucket = bucket_add(bucket, SMALL.ratio_millitokens);
    }
    cr_assert_eq(drain(&bucket, &SMALL, NOON_MS), 1);
    cr_assert_eq(bucket_add(bucket, UINT32_MAX), 0, "what does not fit is dropped");
}

Test(budget, refusals_do_not_hold_up_the_refill)
{
    uint64_t bucket = empty_at(NOON_MS);
    int taken = 0;
    for (int64_t ms = 1; ms <= 10000; ms++)
        taken += bucket_take(&bucket, &SMALL, NOON_MS + ms);
    cr_assert_eq(taken, 5);
}

Test(budget, a_clock_set_back_neither_fills_nor_freezes_it)
{
    uint64_t bucket = empty_at(NOON_MS);
    int64_t earlier_ms = NOON_MS - 3600 * 1000;
    cr_assert_not(bucket_take(&bucket, &SMALL, earlier_ms));
    cr_assert_eq(drain(&bucket, &SMALL, earlier_ms + 2000), 1);
}

Test(budget, refills_across_the_wrap_of_its_clock)
{
    int64_t wrap_ms = INT64_C(420) << 32;
    cr_assert_eq(bucket_millitokens(empty_at(wrap_ms - 1000), &SMALL, wrap_ms + 1000), 1000);
}

Test(budget, extreme_settings_do_not_overflow)
{
    const struct budget huge = {true, UINT32_MAX, UINT32_MAX, UINT32_MAX};
    const struct budget none = {true, 0, 200, 200};
    uint64_t bucket = 0;
    cr_assert_not(bucket_take(&bucket, &none, NOON_MS));
    cr_assert(bucket_take(&bucket, &huge, NOON_MS));
    cr_assert_eq(bucket_millitokens(bucket, &huge, NOON_MS), UINT32_MAX - 1000);
    cr_assert_eq(bucket_millitokens(bucket, &huge, NOON_MS + 40 * DAY_MS), UINT32_MAX);
}

Test(budget, no_word_gives_too_much_or_stays_empty)
{
    srand48(1);
    for (int round = 0; round < 100000; round++) {
        uint64_t missing = (uint32_t)mrand48() >> (round % 32);
        uint64_t bucket = (uint64_t)mrand48() << 32 | missing;
        cr_assert_leq(drain(&bucket, &SMALL, NOON_MS), 3);
        cr_assert_geq(drain(&bucket, &SMALL, NOON_MS + 2000), 1, "round %d", round);
    }
}

/* The model counts in millionths and never rounds; the word may lose a thousandth at each take. */
Test(budget, follows_an_exact_model)
{
    for (long seed = 0; seed < 200; seed++) {
        srand48(seed);
        const struct budget budget = {true, (uint32_t)(1 + lrand48() % 20),
                                      (uint32_t)(lrand48() % 1500), (uint32_t)(lrand48() % 3000)};
        const int64_t full = budget.tokens * INT64_C(1000000);
        int64_t model = full, rounding = 0, now_ms = NOON_MS + lrand48();
        uint64_t bucket = 0;
        for (int step = 0; step < 500; step++) {
            int64_t passed_ms = lrand48() % 300;
            now_ms += passed_ms;
            model += passed_ms * budget.refill_millitokens_per_s;
            model = model < full ? model : full;
            if (lrand48() % 4 == 0) {
                bucket = bucket_add(bucket, budget.ratio_millitokens);
                model += budget.ratio_millitokens * INT64_C(1000);
                model = model < full ? model : full;
            } else if (bucket_take(&bucket, &budget, now_ms)) {
                model -= 1000000;
                rounding += 1000;
            }
            int64_t held = bucket_millitokens(bucket, &budget, now_ms) * INT64_C(1000);
            cr_assert(held <= model && held >= model - rounding - 1000, "seed %ld, step %d", seed,
                      step);
        }
    }
}
