/* Times in UTC. localtime_r and gmtime_r both take a lock that a fork can leave held. */
#pragma once

#include <stdint.h>

struct timestamp {
    char text[64];
};

struct timestamp timestamp_syslog(int64_t epoch_ms); /* Jan  4 12:00:00 */
struct timestamp timestamp_iso(int64_t epoch_ms);    /* 2026-01-04T12:00:00.000Z */
