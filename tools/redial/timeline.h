#pragma once

#include "tools/redial/forecast.h"

struct label {
    char text[64];
};

/* "0.25s", "30s": seconds throughout, so that figures compare at a glance. */
struct label seconds_label(int64_t ms);

/* "0.5s to 1s", or one figure if both are the same. */
struct label range_label(struct time_range range);

/* Draws when each attempt starts, in plain ASCII. The forecast has a retry. */
void timeline_draw(const struct forecast *forecast);
