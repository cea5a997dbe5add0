/* Publishes one config after another to any number of threads, with no lock that a fork could
 * leave held. A snapshot is counted by reference. Its config is freed with the last one, but the
 * snapshot itself is only ever reused, so a thread may safely try to take one that has just died.
 */
#pragma once

#include <stdatomic.h>

#include "config/config.h"

struct config_snapshot {
    struct config *config; /* NULL until the first good one */
    uint64_t hash;         /* of the text that it came from */
    bool from_file;

    /* What was last seen of the file while this snapshot was current; 0 for nothing. */
    _Atomic uint64_t stamp;
    _Atomic uint64_t complaint;

    atomic_size_t references;
    atomic_bool in_use;
    struct config_snapshot *next;
};

/* The current one, with a reference for the caller. Never NULL. */
struct config_snapshot *snapshot_acquire(void);
void snapshot_release(struct config_snapshot *snapshot);

bool snapshot_is_current(const struct config_snapshot *snapshot);

/* One to fill in, with a reference for the caller; or NULL without memory. */
struct config_snapshot *snapshot_new(void);

/* Makes `fresh` current, unless another has replaced `old`. The caller keeps its references. */
bool snapshot_publish(struct config_snapshot *old, struct config_snapshot *fresh);
