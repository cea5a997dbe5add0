#include "tests/support/check.h"
#include "tools/redial/stats.h"

#include <criterion/criterion.h>

static const int64_t NOON_MS = 1800000000000;
static struct state_table table;
static struct stats stats;

static void call(const char *origin, uint32_t tokens, int64_t epoch_ms)
{
    uint64_t key;
    const struct budget budget = {.enabled = tokens > 0, .tokens = tokens};
    table_claim(&table, origin, &budget, epoch_ms, &key)->counters[COLUMN_ENFORCE][COUNTER_CALLS]++;
}

static const struct stats_row *only_row(void)
{
    stats.count = 0;
    must(stats_add_table(&stats, &table, NOON_MS));
    stats_merge(&stats);
    must_int(stats.count, 1);
    return stats.rows;
}

Test(stats, any_origin_stays_text_and_one_series)
{
    call("http://\"a\\\n\x1b\xff:80", 1, NOON_MS);
    call("http://%22a%5C%0A%1B%FF:80", 1, NOON_MS);
    must_str(only_row()->origin, "http://%22a%5C%0A%1B%FF:80");
    must_int(only_row()->counters[COUNTER_CALLS], 2);
}

Test(stats, shows_the_emptiest_bucket_that_is_still_in_use)
{
    call("http://a:80", 5, NOON_MS);
    call("http://a:80", 50, NOON_MS + 1000);
    must_int(only_row()->millitokens, 5000);
    call("http://a:80", 50, NOON_MS + 100000);
    call("http://a:80", 0, NOON_MS + 101000);
    must_int(only_row()->millitokens, 50000);
    call("http://a:80", 0, NOON_MS + 200000);
    must(!only_row()->limited);
}
