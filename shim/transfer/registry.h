/* Maps libcurl's objects to ours, without a lock.
 *
 * Any number of threads may use one registry, but each key only from one thread at a time, which
 * libcurl already demands of the object. Entries are reused and never freed, so a reader cannot
 * step on a dead one and a fork can happen at any instruction. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "shim/transfer/inlining.h"

enum { REGISTRY_BUCKET_BITS = 12 };

struct registry_entry {
    _Atomic(const void *) key;
    void *value;
    _Atomic(struct registry_entry *) next;
};

/* Static storage, so only the pages in use cost memory. */
struct registry {
    struct registry_entry buckets[1 << REGISTRY_BUCKET_BITS];
};

ALWAYS_INLINE struct registry_entry *registry_bucket(struct registry *registry, const void *key)
{
    const uint32_t golden_ratio = 0x9e3779b1;
    const uint32_t hash = (uint32_t)(uintptr_t)key * golden_ratio;
    return &registry->buckets[hash >> (32 - REGISTRY_BUCKET_BITS)];
}

ALWAYS_INLINE struct registry_entry *registry_entry_of(struct registry *registry, const void *key)
{
    if (!key)
        return NULL;
    struct registry_entry *entry = registry_bucket(registry, key);
    while (atomic_load_explicit(&entry->key, memory_order_acquire) != key) {
        entry = atomic_load_explicit(&entry->next, memory_order_acquire);
        if (!entry)
            return NULL;
    }
    return entry;
}

ALWAYS_INLINE void *registry_find(struct registry *registry, const void *key)
{
    const struct registry_entry *entry = registry_entry_of(registry, key);
    return entry ? entry->value : NULL;
}

/* Replaces what the key had. False if memory ran out. */
bool registry_add(struct registry *registry, const void *key, void *value);

/* Call it before libcurl frees the object, or another thread may get the address meanwhile. Leaves
 * alone a key that has come to mean something other than `value`. */
void registry_remove(struct registry *registry, const void *key, const void *value);
