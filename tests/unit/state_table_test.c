#include "shim/policy/budget.h"
#include "shim/state/table.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define API "https://api.example.com:443"

static const struct budget BUDGET = {true, 100, 200, 0};
static const int64_t NOON_MS = 1800000000000;
static struct state_table table;

static struct state_slot *claim(const char *origin, const struct budget *budget, int64_t epoch_ms)
{
    uint64_t key;
    return table_claim(&table, origin, budget, epoch_ms, &key);
}

static struct state_slot *use(const char *origin, uint64_t calls, int tokens, int64_t epoch_ms)
{
    struct state_slot *slot = claim(origin, &BUDGET, epoch_ms);
    slot->counters[COLUMN_ENFORCE][COUNTER_CALLS] += calls;
    uint64_t bucket = slot->bucket;
    for (int i = 0; i < tokens; i++)
        bucket_take(&bucket, &BUDGET, epoch_ms);
    slot->bucket = bucket;
    return slot;
}

static struct state_slot *use_site(int number, uint64_t calls, int tokens, int64_t epoch_ms)
{
    char origin[64];
    snprintf(origin, sizeof origin, "http://site%d.example:80", number);
    return use(origin, calls, tokens, epoch_ms);
}

static uint64_t calls_of(const struct state_slot *slot)
{
    return slot->counters[COLUMN_ENFORCE][COUNTER_CALLS];
}

static void fill_with_garbage(void)
{
    srand48(1);
    for (size_t i = 0; i < sizeof table; i++)
        ((unsigned char *)&table)[i] = (unsigned char)lrand48();
}

Test(state_table, a_slot_is_for_one_origin_and_one_budget)
{
    struct state_slot *slot = claim(API, &BUDGET, NOON_MS);
    cr_assert_eq(claim(API, &BUDGET, NOON_MS + 1), slot);
    cr_assert_neq(claim("https://api.example.com:444", &BUDGET, NOON_MS), slot);
    const struct budget others[] = {
        {false, 100, 200, 0}, {true, 99, 200, 0}, {true, 100, 201, 0}, {true, 100, 200, 1}};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        cr_assert_neq(claim(API, &others[i], NOON_MS), slot);
}

Test(state_table, describes_origins_of_every_length)
{
    fill_with_garbage();
    char origin[ORIGIN_TEXT_BYTES] = "";
    for (size_t length = 1; length < sizeof origin; length++) {
        origin[length - 1] = 'a';
        char found[ORIGIN_TEXT_BYTES];
        struct budget budget;
        cr_assert(slot_describe(claim(origin, &BUDGET, NOON_MS), found, &budget));
        cr_assert_str_eq(found, origin);
        cr_assert(budget.enabled && budget.tokens == 100 && budget.ratio_millitokens == 200);
    }
}

Test(state_table, garbage_is_not_believed_and_goes_first)
{
    fill_with_garbage();
    char origin[ORIGIN_TEXT_BYTES];
    struct budget budget;
    for (size_t i = 0; i < TABLE_SLOTS; i++)
        cr_assert_not(slot_describe(&table.slots[i], origin, &budget));
    for (uint64_t round = 1; round <= 2; round++) {
        for (int site = 0; site < 500; site++) {
            struct state_slot *slot = use_site(site, 1, 0, NOON_MS);
            cr_assert(calls_of(slot) == round && slot->bucket == 0);
        }
    }
}

Test(state_table, a_half_written_name_is_completed_by_the_next_caller)
{
    struct state_slot *slot = use(API, 7, 0, NOON_MS);
    char origin[ORIGIN_TEXT_BYTES];
    struct budget budget;
    slot->name[3] = 0;
    cr_assert_not(slot_describe(slot, origin, &budget));
    cr_assert(slot_describe(claim(API, &BUDGET, NOON_MS), origin, &budget));
    cr_assert_eq(calls_of(slot), 7);
}

Test(state_table, a_crawl_spares_busy_origins)
{
    for (int tokens_per_site = 0; tokens_per_site <= 4; tokens_per_site += 4) {
        memset(&table, 0, sizeof table);
        use(API, 25, 100, NOON_MS);
        use("https://healthy.example:443", 5000, 0, NOON_MS);
        const int sites = 100000;
        for (int site = 0; site < sites; site++)
            cr_assert_eq(calls_of(use_site(site, 1, tokens_per_site, NOON_MS + site)), 1);
        int64_t end_ms = NOON_MS + sites;
        cr_assert_eq(bucket_millitokens(claim(API, &BUDGET, end_ms)->bucket, &BUDGET, end_ms), 0);
        cr_assert_eq(calls_of(claim("https://healthy.example:443", &BUDGET, end_ms)), 5000);
    }
}

Test(state_table, origins_that_were_busy_long_ago_give_way)
{
    for (int site = 0; site < 10000; site++)
        use_site(site, 100, 0, NOON_MS);
    const int64_t next_day_ms = NOON_MS + 24 * 3600 * 1000;
    for (uint64_t round = 1; round <= 2; round++)
        for (int site = 10000; site < 10500; site++)
            cr_assert_eq(calls_of(use_site(site, 1, 0, next_day_ms)), round);
}

enum { RACERS = 8, RACED_SITES = 500 };

static void *race(void *barrier)
{
    pthread_barrier_wait(barrier);
    for (int site = 0; site < RACED_SITES; site++)
        use_site(site, 1, 0, NOON_MS);
    return NULL;
}

Test(state_table, racing_threads_agree_on_one_slot)
{
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, RACERS);
    pthread_t threads[RACERS];
    for (int i = 0; i < RACERS; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, race, &barrier), 0);
    for (int i = 0; i < RACERS; i++)
        pthread_join(threads[i], NULL);
    for (int site = 0; site < RACED_SITES; site++)
        cr_assert_eq(calls_of(use_site(site, 0, 0, NOON_MS)), RACERS);
}
