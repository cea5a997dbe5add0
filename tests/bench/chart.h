/* A grid of bar charts of a server's load over time, as SVG. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

struct arrival {
    int64_t at_ms; /* since the first */
    bool retry;
};

struct trace {
    const char *name;
    const struct arrival *arrivals; /* in order of time, at least one */
    size_t count;
};

FILE *chart_begin(const char *path, int rows, int columns);
/* The traces of one row share their scales. */
void chart_row(FILE *chart, int row, const char *title, const struct trace *traces, int columns);
void chart_end(FILE *chart);
