#include "tools/redial/timeline.h"

#include <inttypes.h>
#include <stdio.h>

#include "tools/redial/decimal.h"

enum { BAR_COLUMNS = 40 };

#define ROW_HEAD "  %7s  %-19s "

struct label seconds_label(int64_t ms)
{
    struct label label;
    snprintf(label.text, sizeof label.text, "%ss", thousandths((uint64_t)ms).text);
    return label;
}

struct label range_label(struct time_range range)
{
    struct label label = seconds_label(range.most_ms);
    if (range.least_ms != range.most_ms)
        snprintf(label.text, sizeof label.text, "%.28s to %.28s",
                 seconds_label(range.least_ms).text, seconds_label(range.most_ms).text);
    return label;
}

static int64_t column_of(int64_t ms, int64_t span_ms)
{
    return span_ms ? (ms * (BAR_COLUMNS - 1) + span_ms / 2) / span_ms : 0;
}

static void draw_row(const struct forecast_retry *retry, int64_t span_ms)
{
    char number[16];
    snprintf(number, sizeof number, "%" PRId32, retry->attempt);
    printf(ROW_HEAD, number, retry->attempt > 1 ? range_label(retry->wait).text : "");
    for (int64_t column = 0; column <= column_of(retry->start.most_ms, span_ms); column++)
        putchar(column < column_of(retry->start.least_ms, span_ms) ? '.' : '#');
    putchar('\n');
}

void timeline_draw(const struct forecast *forecast)
{
    int64_t span_ms = forecast->retries[forecast->row_count - 1].start.most_ms;
    printf(ROW_HEAD "0s%*s\n", "attempt", "after a wait of", BAR_COLUMNS - 2,
           seconds_label(span_ms).text);
    draw_row(&(struct forecast_retry){.attempt = 1}, span_ms);
    for (size_t row = 0; row < forecast->row_count; row++) {
        if (forecast->retries[row].attempt > (int32_t)row + 2)
            printf("  %7s\n", "...");
        draw_row(&forecast->retries[row], span_ms);
    }
    printf(ROW_HEAD "# = its start, if each fails at once\n", "", "");
}
