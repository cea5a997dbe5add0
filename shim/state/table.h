/* The table of accounts, as it lies in the shared file or in private memory. All zeroes is an
 * empty one.
 *
 * Any process may be killed between two instructions, and any byte may be garbage. So every field
 * is one atomic word, and nothing read here serves as an index, a length or a pointer. */
#pragma once

#include "shim/policy/url.h"
#include "shim/policy/verdict.h"

#include <stdatomic.h>

/* Raise it with any change to this layout, the key's hash or the bucket's word. */
#define TABLE_VERSION "1"

enum {
    TABLE_SLOTS = 2048,
    TABLE_PAGE_BYTES = 4096,
    CACHE_LINE_BYTES = 64,
};

enum counter {
    COUNTER_CALLS,
    COUNTER_RETRIES,
    COUNTER_RECOVERED,
    COUNTER_WAIT_MS,
    COUNTER_ABORTS, /* one for each reason */
    COUNTER_COUNT = COUNTER_ABORTS + REASON_COUNT
};

/* Each slot counts its enforcing and its observing callers apart. */
enum column { COLUMN_ENFORCE, COLUMN_OBSERVE, COLUMN_COUNT };

/* What a slot is for. */
struct slot_name {
    uint32_t limited;
    uint32_t tokens;
    uint32_t ratio_millitokens;
    uint32_t refill_millitokens_per_s;
    char origin[ORIGIN_TEXT_BYTES];
};

enum { NAME_WORDS = sizeof(struct slot_name) / sizeof(uint64_t) };

struct state_slot {
    _Atomic uint64_t key; /* the name's hash, or 0 while free */
    _Atomic uint64_t bucket;
    _Atomic uint64_t used_epoch_s;
    _Atomic uint64_t name[NAME_WORDS];
    /* Every call writes here, but only reads the first line while the origin is healthy. */
    _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t counters[COLUMN_COUNT][COUNTER_COUNT];
};

struct state_table {
    char header[TABLE_PAGE_BYTES]; /* the file's business */
    struct state_slot slots[TABLE_SLOTS];
};

/* Finds or makes the slot, and marks it as used now. It is the caller's for as long as it holds
 * `*key`: any other caller may evict it. */
struct state_slot *table_claim(struct state_table *table, const char *origin,
                               const struct budget *budget, int64_t epoch_ms, uint64_t *key);

/* False for a slot that is free, half made or damaged. */
bool slot_describe(const struct state_slot *slot, char origin[ORIGIN_TEXT_BYTES],
                   struct budget *budget);
