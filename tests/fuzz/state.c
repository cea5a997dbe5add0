/* The input is damage to a state file in use: a length, that many bytes of origin, and then bytes
 * that are laid over that origin's slot and the ones after it. A hash guards each slot's name, so a
 * file made of input alone would never get past it. */
#include "shim/policy/budget.h"
#include "tests/fuzz/fuzz.h"
#include "tools/redial/stats.h"

static const int64_t NOW_MS = 1700000000000;
static const struct budget budget = {
    .enabled = true, .tokens = 100, .ratio_millitokens = 200, .refill_millitokens_per_s = 200};
static struct state_table table;

static void check_stats(void)
{
    struct stats stats = {0};
    holds(stats_add_table(&stats, &table, NOW_MS));
    stats_merge(&stats);
    for (size_t i = 0; i < stats.count; i++)
        for (const char *each = stats.rows[i].origin; *each; each++)
            holds(*each > ' ' && *each < 0x7f && *each != '"' && *each != '\\');
    static FILE *nowhere;
    if (!nowhere)
        nowhere = fopen("/dev/null", "we");
    stats_print_table(&stats, nowhere);
    stats_print_json(&stats, nowhere);
    stats_print_prometheus(&stats, nowhere);
    free(stats.rows);
}

/* Whatever the damage, the origin gets a sound slot with a bucket that is no more than full. */
static void check_claim(const char *origin)
{
    uint64_t key;
    const struct state_slot *slot = table_claim(&table, origin, &budget, NOW_MS, &key);
    char described[ORIGIN_TEXT_BYTES];
    struct budget its;
    holds(slot_describe(slot, described, &its) && strcmp(described, origin) == 0);
    holds(bucket_millitokens(slot->bucket, &its, NOW_MS) <= bucket_capacity_millitokens(&budget));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size || data[0] >= size)
        return 0;
    char *origin = text_from(data + 1, data[0]);
    const uint8_t *damage = data + 1 + data[0], *end = data + size;

    uint64_t key;
    uint8_t *start = (uint8_t *)table_claim(&table, origin, &budget, NOW_MS, &key);
    for (uint8_t *byte = start; damage < end && byte < (uint8_t *)(&table + 1);)
        *byte++ ^= *damage++;
    check_stats();
    check_claim(origin);
    free(origin);
    memset(&table, 0, sizeof table);
    return 0;
}
