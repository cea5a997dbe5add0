/* The word's low half is how many millitokens were missing at some moment, and its high half is
 * that moment in milliseconds, modulo 49 days. */
#include "shim/policy/budget.h"

/* A moment up to a day ahead means that the clock was set back. Any other is in the past. */
#define LONGEST_IDLE_MS (UINT32_MAX - 24U * 60 * 60 * 1000)

static uint64_t pack(uint32_t missing_millitokens, int64_t epoch_ms)
{
    return (uint64_t)epoch_ms << 32 | missing_millitokens;
}

static uint32_t idle_ms(uint64_t bucket, int64_t epoch_ms)
{
    return (uint32_t)epoch_ms - (uint32_t)(bucket >> 32);
}

static bool is_ahead(uint64_t bucket, int64_t epoch_ms)
{
    return idle_ms(bucket, epoch_ms) > LONGEST_IDLE_MS;
}

uint32_t bucket_capacity_millitokens(const struct budget *budget)
{
    uint64_t capacity = (uint64_t)budget->tokens * MILLITOKENS_PER_TOKEN;
    return capacity < UINT32_MAX ? (uint32_t)capacity : UINT32_MAX;
}

uint32_t bucket_millitokens(uint64_t bucket, const struct budget *budget, int64_t epoch_ms)
{
    uint32_t capacity = bucket_capacity_millitokens(budget);
    uint32_t missing = (uint32_t)bucket;
    uint64_t elapsed_ms = is_ahead(bucket, epoch_ms) ? 0 : idle_ms(bucket, epoch_ms);
    uint64_t refilled = elapsed_ms * budget->refill_millitokens_per_s / 1000;
    if (missing > capacity || refilled >= missing)
        return capacity;
    return capacity - missing + (uint32_t)refilled;
}

bool bucket_take(uint64_t *bucket, const struct budget *budget, int64_t epoch_ms)
{
    uint32_t held = bucket_millitokens(*bucket, budget, epoch_ms);
    uint32_t missing = bucket_capacity_millitokens(budget) - held;
    if (held >= MILLITOKENS_PER_TOKEN) {
        *bucket = pack(missing + MILLITOKENS_PER_TOKEN, epoch_ms);
        return true;
    }
    /* A refusal otherwise keeps the old moment, or a stream of them would round the refill away. */
    if (is_ahead(*bucket, epoch_ms))
        *bucket = pack(missing, epoch_ms);
    return false;
}

uint64_t bucket_add(uint64_t bucket, uint32_t millitokens)
{
    return (uint32_t)bucket > millitokens ? bucket - millitokens : 0;
}
