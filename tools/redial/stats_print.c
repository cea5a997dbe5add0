#include "tools/redial/stats.h"

#include <inttypes.h>
#include <string.h>

#include "tools/redial/decimal.h"

static const char *mode_of(const struct stats_row *row)
{
    return row->column == COLUMN_OBSERVE ? "observe" : "enforce";
}

static uint64_t aborts(const struct stats_row *row, enum abort_reason reason)
{
    return row->counters[COUNTER_ABORTS + reason];
}

static void print_table_aborts(const struct stats_row *row, FILE *out)
{
    const char *separator = "";
    for (enum abort_reason reason = 0; reason < REASON_COUNT; reason++) {
        if (aborts(row, reason) == 0)
            continue;
        fprintf(out, "%s%s=%" PRIu64, separator, reason_name(reason), aborts(row, reason));
        separator = " ";
    }
    fputs(*separator ? "\n" : "0\n", out);
}

void stats_print_table(const struct stats *stats, FILE *out)
{
    int width = (int)strlen("ORIGIN");
    for (size_t i = 0; i < stats->count; i++) {
        int length = (int)strlen(stats->rows[i].origin);
        width = length > width ? length : width;
    }
    fprintf(out, "%-*s  %-7s %10s %8s %10s %10s %8s  %s\n", width, "ORIGIN", "MODE", "CALLS",
            "RETRIES", "RECOVERED", "WAITED", "TOKENS", "ABORTS");
    for (size_t i = 0; i < stats->count; i++) {
        const struct stats_row *row = &stats->rows[i];
        const uint64_t *counters = row->counters;
        fprintf(out, "%-*s  %-7s %10" PRIu64 " %8" PRIu64 " %10" PRIu64 " %9ss %8s  ", width,
                row->origin, mode_of(row), counters[COUNTER_CALLS], counters[COUNTER_RETRIES],
                counters[COUNTER_RECOVERED], thousandths(counters[COUNTER_WAIT_MS]).text,
                row->limited ? thousandths(row->millitokens - row->millitokens % 100).text : "off");
        print_table_aborts(row, out);
    }
}

static void print_json_row(const struct stats_row *row, FILE *out)
{
    fprintf(out,
            "{\"origin\": \"%s\", \"mode\": \"%s\", \"calls\": %" PRIu64 ", \"retries\": %" PRIu64
            ", \"recovered\": %" PRIu64 ", \"aborts\": {",
            row->origin, mode_of(row), row->counters[COUNTER_CALLS], row->counters[COUNTER_RETRIES],
            row->counters[COUNTER_RECOVERED]);
    for (enum abort_reason reason = 0; reason < REASON_COUNT; reason++)
        fprintf(out, "%s\"%s\": %" PRIu64, reason ? ", " : "", reason_name(reason),
                aborts(row, reason));
    fprintf(out, "}, \"wait_seconds\": %s, \"budget_tokens\": %s}",
            thousandths(row->counters[COUNTER_WAIT_MS]).text,
            row->limited ? thousandths(row->millitokens).text : "null");
}

void stats_print_json(const struct stats *stats, FILE *out)
{
    fputs("{\"origins\": [", out);
    for (size_t i = 0; i < stats->count; i++) {
        fputs(i ? ",\n  " : "\n  ", out);
        print_json_row(&stats->rows[i], out);
    }
    fputs(stats->count ? "\n]}\n" : "]}\n", out);
}

struct metric {
    const char *name;
    const char *type;
    const char *help;
    void (*print)(const struct metric *metric, const struct stats_row *row, FILE *out);
    enum counter counter;
};

/* Leaves the braces open for a further label. */
static void begin_series(const struct metric *metric, const struct stats_row *row, FILE *out)
{
    fprintf(out, "%s{origin=\"%s\",mode=\"%s\"", metric->name, row->origin, mode_of(row));
}

static void print_count(const struct metric *metric, const struct stats_row *row, FILE *out)
{
    begin_series(metric, row, out);
    fprintf(out, "} %" PRIu64 "\n", row->counters[metric->counter]);
}

static void print_seconds(const struct metric *metric, const struct stats_row *row, FILE *out)
{
    begin_series(metric, row, out);
    fprintf(out, "} %s\n", thousandths(row->counters[metric->counter]).text);
}

/* Zeroes too: increase() cannot see the first abort of a series that starts at 1. */
static void print_aborts(const struct metric *metric, const struct stats_row *row, FILE *out)
{
    for (enum abort_reason reason = 0; reason < REASON_COUNT; reason++) {
        begin_series(metric, row, out);
        fprintf(out, ",reason=\"%s\"} %" PRIu64 "\n", reason_name(reason), aborts(row, reason));
    }
}

static void print_tokens(const struct metric *metric, const struct stats_row *row, FILE *out)
{
    if (!row->limited)
        return;
    begin_series(metric, row, out);
    fprintf(out, "} %s\n", thousandths(row->millitokens).text);
}

static const struct metric METRICS[] = {
    {"redial_calls_total", "counter", "Transfers that programs asked for.", print_count,
     COUNTER_CALLS},
    {"redial_retries_total", "counter", "Retries made, or that would have been while observing.",
     print_count, COUNTER_RETRIES},
    {"redial_recovered_total", "counter", "Calls that succeeded after a retry.", print_count,
     COUNTER_RECOVERED},
    {"redial_aborts_total", "counter", "Calls that ended in failure, by reason.", print_aborts,
     COUNTER_ABORTS},
    {"redial_wait_seconds_total", "counter", "Time spent waiting before retries.", print_seconds,
     COUNTER_WAIT_MS},
    {"redial_budget_tokens", "gauge", "Retries that the budget has left.", .print = print_tokens},
};

void stats_print_prometheus(const struct stats *stats, FILE *out)
{
    for (size_t m = 0; m < sizeof METRICS / sizeof *METRICS; m++) {
        const struct metric *metric = &METRICS[m];
        fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", metric->name, metric->help, metric->name,
                metric->type);
        for (size_t i = 0; i < stats->count; i++)
            metric->print(metric, &stats->rows[i], out);
    }
}
