#include "config/snapshot.h"

#include <errno.h>
#include <stdlib.h>

static struct config_snapshot first = {.references = 1, .in_use = true};

/* Holds a reference of its own. */
static struct config_snapshot *_Atomic current = &first;

/* Every snapshot there has been. It only grows, to the most that were ever held at once. */
static struct config_snapshot *_Atomic all = &first;

static bool reference_if_alive(struct config_snapshot *snapshot)
{
    size_t count = atomic_load(&snapshot->references);
    while (count)
        if (atomic_compare_exchange_weak(&snapshot->references, &count, count + 1))
            return true;
    return false;
}

struct config_snapshot *snapshot_acquire(void)
{
    for (;;) {
        struct config_snapshot *snapshot = atomic_load(&current);
        if (!reference_if_alive(snapshot))
            continue;
        /* It may have died and been reused in between. */
        if (snapshot == atomic_load(&current))
            return snapshot;
        snapshot_release(snapshot);
    }
}

void snapshot_release(struct config_snapshot *snapshot)
{
    if (atomic_fetch_sub(&snapshot->references, 1) != 1)
        return;
    int saved_errno = errno;
    config_free(snapshot->config);
    errno = saved_errno;
    snapshot->config = NULL;
    atomic_store(&snapshot->in_use, false);
}

bool snapshot_is_current(const struct config_snapshot *snapshot)
{
    return snapshot == atomic_load_explicit(&current, memory_order_relaxed);
}

static struct config_snapshot *claim(void)
{
    for (struct config_snapshot *each = atomic_load(&all); each; each = each->next)
        if (!atomic_exchange(&each->in_use, true))
            return each;
    struct config_snapshot *added = calloc(1, sizeof *added);
    if (!added)
        return NULL;
    atomic_init(&added->in_use, true);
    added->next = atomic_load(&all);
    while (!atomic_compare_exchange_weak(&all, &added->next, added)) {
    }
    return added;
}

struct config_snapshot *snapshot_new(void)
{
    struct config_snapshot *snapshot = claim();
    if (snapshot) {
        atomic_store(&snapshot->stamp, 0);
        atomic_store(&snapshot->complaint, 0);
        atomic_store(&snapshot->references, 1);
    }
    return snapshot;
}

bool snapshot_publish(struct config_snapshot *old, struct config_snapshot *fresh)
{
    atomic_fetch_add(&fresh->references, 1);
    struct config_snapshot *expected = old;
    bool published = atomic_compare_exchange_strong(&current, &expected, fresh);
    snapshot_release(published ? old : fresh);
    return published;
}
