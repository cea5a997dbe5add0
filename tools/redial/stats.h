/* What `redial stats` shows: the state tables, added up by origin and mode. */
#pragma once

#include "shim/state/table.h"

#include <stdio.h>

struct stats_row {
    /* Percent-encoded where needed, so that no format has to escape it and no terminal obeys it. */
    char origin[3 * ORIGIN_TEXT_BYTES];
    enum column column;
    uint64_t counters[COUNTER_COUNT];
    bool limited; /* false under `budget = off` */
    uint32_t millitokens;
    uint64_t used_epoch_s;
};

/* Starts zeroed; free `rows` at the end. */
struct stats {
    struct stats_row *rows;
    size_t count;
};

/* False without memory. */
bool stats_add_table(struct stats *stats, const struct state_table *table, int64_t epoch_ms);

/* Sorts the rows, and leaves one for each origin and mode. */
void stats_merge(struct stats *stats);

void stats_print_table(const struct stats *stats, FILE *out);
void stats_print_json(const struct stats *stats, FILE *out);
void stats_print_prometheus(const struct stats *stats, FILE *out);
