#include "tools/redial/stats.h"

#include "shim/policy/budget.h"

#include <stdlib.h>
#include <string.h>

/* A bucket left alone for this long before its origin's last use is taken for an old policy's. */
enum { SUPERSEDED_AFTER_S = 60 };

static void encode(const char *text, char *out)
{
    for (; *text; text++) {
        unsigned char byte = (unsigned char)*text;
        if (byte > ' ' && byte <= '~' && byte != '"' && byte != '\\')
            *out++ = *text;
        else
            out += snprintf(out, sizeof "%FF", "%%%02X", byte);
    }
    *out = '\0';
}

/* False if the column has counted nothing. */
static bool read_counters(struct stats_row *row, const struct state_slot *slot)
{
    bool any = false;
    for (int counter = 0; counter < COUNTER_COUNT; counter++) {
        row->counters[counter] = slot->counters[row->column][counter];
        any |= row->counters[counter] != 0;
    }
    return any;
}

static void add_slot(struct stats *stats, const struct state_slot *slot, int64_t epoch_ms)
{
    char origin[ORIGIN_TEXT_BYTES];
    struct budget budget;
    if (!slot_describe(slot, origin, &budget))
        return;
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        struct stats_row row = {.column = column,
                                .limited = budget.enabled,
                                .millitokens = bucket_millitokens(slot->bucket, &budget, epoch_ms),
                                .used_epoch_s = slot->used_epoch_s};
        encode(origin, row.origin);
        if (read_counters(&row, slot))
            stats->rows[stats->count++] = row;
    }
}

bool stats_add_table(struct stats *stats, const struct state_table *table, int64_t epoch_ms)
{
    size_t most = stats->count + (size_t)TABLE_SLOTS * COLUMN_COUNT;
    struct stats_row *rows = realloc(stats->rows, most * sizeof *rows);
    if (!rows)
        return false;
    stats->rows = rows;
    for (size_t i = 0; i < TABLE_SLOTS; i++)
        add_slot(stats, &table->slots[i], epoch_ms);
    return true;
}

static int compare_series(const struct stats_row *a, const struct stats_row *b)
{
    int order = strcmp(a->origin, b->origin);
    return order ? order : (int)a->column - (int)b->column;
}

static int by_series_then_newest(const void *left, const void *right)
{
    const struct stats_row *a = left;
    const struct stats_row *b = right;
    int order = compare_series(a, b);
    return order ? order
                 : (a->used_epoch_s < b->used_epoch_s) - (a->used_epoch_s > b->used_epoch_s);
}

/* Of an origin's buckets the emptiest is shown, since that is where retries stop first. */
static void absorb(struct stats_row *newest, const struct stats_row *older)
{
    for (int counter = 0; counter < COUNTER_COUNT; counter++)
        newest->counters[counter] += older->counters[counter];
    if (!older->limited || newest->used_epoch_s - older->used_epoch_s > SUPERSEDED_AFTER_S)
        return;
    if (!newest->limited || older->millitokens < newest->millitokens)
        newest->millitokens = older->millitokens;
    newest->limited = true;
}

void stats_merge(struct stats *stats)
{
    if (stats->count == 0)
        return;
    qsort(stats->rows, stats->count, sizeof *stats->rows, by_series_then_newest);
    size_t last = 0;
    for (size_t i = 1; i < stats->count; i++) {
        if (compare_series(&stats->rows[last], &stats->rows[i]) == 0)
            absorb(&stats->rows[last], &stats->rows[i]);
        else
            stats->rows[++last] = stats->rows[i];
    }
    stats->count = last + 1;
}
