/* The process's current config, following its file with no thread, signal or lock. */
#pragma once

#include "config/config.h"

struct config_snapshot;

/* Keeps one config alive for one thread at a time. Starts zeroed. */
struct config_lease {
    struct config_snapshot *snapshot;
    const struct config *config; /* NULL while there is no good one: pass through */
};

/* Moves the lease to the current config, and returns true if that changed it, which voids every
 * pointer into the old one. Loads the file on first use and looks at it once a second at most;
 * otherwise it costs a few instructions. Logs faults and reloads, and keeps errno. */
bool config_lease_renew(struct config_lease *lease, int64_t now_ms);
void config_lease_release(struct config_lease *lease);
