#include "tests/bench/chart.h"

#include "tests/support/bytes.h"
#include "tests/support/check.h"

#include <inttypes.h>

enum { LEFT = 50, TOP = 34, WIDTH = 250, HEIGHT = 90, COLUMN_STEP = 275, ROW_STEP = 165 };
enum { MOST_BARS = 64, BAR_STEP_MS = 100 };

static const char FIRST_COLOUR[] = "#9aa5b1", RETRY_COLOUR[] = "#d9480f";

struct scale {
    int64_t bar_ms, seconds;
    int highest;
};

struct bars {
    int first[MOST_BARS], all[MOST_BARS];
};

static struct bars count_bars(const struct trace *trace, int64_t bar_ms)
{
    struct bars bars = {0};
    for (size_t i = 0; i < trace->count; i++) {
        int64_t bar = trace->arrivals[i].at_ms / bar_ms;
        bars.first[bar] += !trace->arrivals[i].retry;
        bars.all[bar]++;
    }
    return bars;
}

static struct scale fit(const struct trace *traces, int columns)
{
    struct scale scale = {.bar_ms = BAR_STEP_MS, .seconds = 1, .highest = 1};
    for (int i = 0; i < columns; i++)
        while (scale.seconds * 1000 <= traces[i].arrivals[traces[i].count - 1].at_ms)
            scale.seconds++;
    while (scale.bar_ms * MOST_BARS < scale.seconds * 1000)
        scale.bar_ms += BAR_STEP_MS;
    for (int i = 0; i < columns; i++) {
        struct bars bars = count_bars(&traces[i], scale.bar_ms);
        for (int bar = 0; bar < MOST_BARS; bar++)
            scale.highest = bars.all[bar] > scale.highest ? bars.all[bar] : scale.highest;
    }
    return scale;
}

static void draw_text(FILE *chart, int x, int y, const char *attributes, const char *text)
{
    fprintf(chart, "<text x='%d' y='%d' %s>%s</text>\n", x, y, attributes, text);
}

static void draw_bars(FILE *chart, const int *counts, struct scale scale, const char *colour)
{
    double step = WIDTH * (double)scale.bar_ms / 1000 / (double)scale.seconds;
    fprintf(chart, "<path fill='%s' d='", colour);
    for (int bar = 0; bar < MOST_BARS; bar++)
        if (counts[bar])
            fprintf(chart, "M%.1f %dv-%.1fh%.1fV%dz", bar * step, HEIGHT,
                    (double)HEIGHT * counts[bar] / scale.highest, step * 0.85, HEIGHT);
    fputs("'/>\n", chart);
}

static void draw_panel(FILE *chart, const struct trace *trace, struct scale scale)
{
    struct bars bars = count_bars(trace, scale.bar_ms);
    draw_bars(chart, bars.all, scale, RETRY_COLOUR);
    draw_bars(chart, bars.first, scale, FIRST_COLOUR);
    fprintf(chart, "<path d='M0 0V%dH%d' fill='none' stroke='#52606d'/>\n", HEIGHT, WIDTH);
    draw_text(chart, 0, -7, "", text_of("%s: %zu requests", trace->name, trace->count));
    draw_text(chart, 0, HEIGHT + 15, "", "0");
    draw_text(chart, WIDTH, HEIGHT + 15, "text-anchor='end'",
              text_of("%" PRId64 " s", scale.seconds));
}

FILE *chart_begin(const char *path, int rows, int columns)
{
    FILE *chart = fopen(path, "we");
    must(chart);
    fprintf(chart,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-size='12' "
            "font-family='sans-serif'>\n<rect width='100%%' height='100%%' fill='white'/>\n",
            LEFT + columns * COLUMN_STEP, TOP + rows * ROW_STEP);
    draw_text(
        chart, LEFT, 20, "",
        text_of("<tspan fill='%s'>■</tspan> first attempts <tspan fill='%s'>■</tspan> retries",
                FIRST_COLOUR, RETRY_COLOUR));
    return chart;
}

void chart_row(FILE *chart, int row, const char *title, const struct trace *traces, int columns)
{
    struct scale scale = fit(traces, columns);
    int y = TOP + row * ROW_STEP + 42;
    draw_text(chart, LEFT, y - 26, "font-weight='bold'",
              text_of("%s (requests in each %" PRId64 " ms)", title, scale.bar_ms));
    draw_text(chart, LEFT - 5, y + 9, "text-anchor='end'", text_of("%d", scale.highest));
    for (int column = 0; column < columns; column++) {
        fprintf(chart, "<g transform='translate(%d %d)'>\n", LEFT + column * COLUMN_STEP, y);
        draw_panel(chart, &traces[column], scale);
        fputs("</g>\n", chart);
    }
}

void chart_end(FILE *chart)
{
    fputs("</svg>\n", chart);
    must_int(fclose(chart), 0);
}
