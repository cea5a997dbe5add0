#include "shim/transfer/registry.h"

#include <stdlib.h>

static struct registry_entry *claim_vacant(struct registry_entry *bucket, const void *key)
{
    for (struct registry_entry *entry = bucket; entry; entry = entry->next) {
        const void *vacant = NULL;
        if (!entry->key && atomic_compare_exchange_strong(&entry->key, &vacant, key))
            return entry;
    }
    return NULL;
}

static struct registry_entry *claim_new(struct registry_entry *bucket, const void *key)
{
    struct registry_entry *entry = calloc(1, sizeof *entry);
    if (!entry)
        return NULL;
    entry->key = key;
    struct registry_entry *first = bucket->next;
    do
        entry->next = first;
    while (!atomic_compare_exchange_weak(&bucket->next, &first, entry));
    return entry;
}

bool registry_add(struct registry *registry, const void *key, void *value)
{
    struct registry_entry *bucket = registry_bucket(registry, key);
    struct registry_entry *entry = registry_entry_of(registry, key);
    if (!entry)
        entry = claim_vacant(bucket, key);
    if (!entry)
        entry = claim_new(bucket, key);
    if (entry)
        entry->value = value;
    return entry != NULL;
}

void registry_remove(struct registry *registry, const void *key, const void *value)
{
    struct registry_entry *entry = registry_entry_of(registry, key);
    if (entry && entry->value == value)
        atomic_store_explicit(&entry->key, NULL, memory_order_release);
}
