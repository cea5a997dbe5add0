/* Medians, and the tables that show them. */
#include "tests/bench/bench.h"

#include <stdlib.h>

void print_table_head(const char *columns)
{
    printf("\n| %s |\n|---|", columns);
    for (int i = occurrences(columns, "|"); i > 0; i--)
        fputs("---|", stdout);
    putchar('\n');
}

const char *verdict(bool met)
{
    return met ? "met" : "**missed**";
}

void samples_add(struct samples *samples, double value)
{
    bytes_add(&samples->values, &value, sizeof value);
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double samples_median(struct samples *samples)
{
    double *values = (double *)samples->values.data;
    size_t count = samples->values.size / sizeof *values;
    must(count > 0);
    qsort(values, count, sizeof *values, ascending);
    return (values[count / 2] + values[(count - 1) / 2]) / 2;
}
