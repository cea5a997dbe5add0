/* What the program knows once a transfer has ended. */
#pragma once

#include "tests/differential/player/leeway.h"

/* Adds it to the journal, but for what the bits of enum leeway excuse. */
void view_describe(unsigned leeway, CURLcode code);
