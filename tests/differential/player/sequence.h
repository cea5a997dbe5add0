/* One seeded sequence of calls to libcurl. */
#pragma once

#include "tests/differential/player/allowance.h"

/* How many transfers took each course, and last how many could not be compared. */
extern size_t course_counts[COURSE_COUNT + 1];

/* Fills the journal. The bare run is given the preloaded run's, and follows its allowances.
 * False if it stopped at a transfer that cannot be compared. */
bool sequence_play(uint64_t seed, const char *preloaded_journal);
