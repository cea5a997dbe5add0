#include "shim/state/table.h"

#include "shim/policy/budget.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    SLOTS_PER_PAGE = TABLE_PAGE_BYTES / sizeof(struct state_slot),
    /* A name's possible slots start a page, so that finding it mostly takes one page fault. */
    WINDOW_SLOTS = 2 * SLOTS_PER_PAGE,
    BUSY_CALLS = 1000,
    EMPTY_BUCKET_WEIGHT = 1000,
    HALF_WORTH_IDLE_S = 60,
};

_Static_assert(sizeof(struct state_slot) == 512, "a new layout needs a new TABLE_VERSION");
_Static_assert(ATOMIC_LLONG_LOCK_FREE == 2, "processes cannot share an emulated atomic");

union name {
    struct slot_name fields;
    uint64_t words[NAME_WORDS];
};

/* The words up to the one that ends the origin. The rest mean nothing. */
static size_t used_words(size_t origin_length)
{
    return (offsetof(struct slot_name, origin) + origin_length) / sizeof(uint64_t) + 1;
}

static size_t name_make(union name *name, const char *origin, const struct budget *budget)
{
    size_t length = strnlen(origin, ORIGIN_TEXT_BYTES - 1);
    size_t words = used_words(length);
    name->words[words - 1] = 0;
    name->fields.limited = budget->enabled;
    name->fields.tokens = budget->enabled ? budget->tokens : 0;
    name->fields.ratio_millitokens = budget->enabled ? budget->ratio_millitokens : 0;
    name->fields.refill_millitokens_per_s = budget->enabled ? budget->refill_millitokens_per_s : 0;
    memcpy(name->fields.origin, origin, length);
    return words;
}

static uint64_t name_key(const union name *name, size_t words)
{
    return XXH64(name, words * sizeof(uint64_t), 0) | UINT64_C(1) << 63;
}

static struct budget name_read(union name *name, const struct state_slot *slot, size_t words)
{
    for (size_t i = 0; i < words; i++)
        name->words[i] = slot->name[i];
    return (struct budget){.enabled = name->fields.limited != 0,
                           .tokens = name->fields.tokens,
                           .ratio_millitokens = name->fields.ratio_millitokens,
                           .refill_millitokens_per_s = name->fields.refill_millitokens_per_s};
}

/* Writing what is already there would take the cache line from every other core. */
static void set_if_different(_Atomic uint64_t *word, uint64_t value)
{
    if (*word != value)
        atomic_store_explicit(word, value, memory_order_relaxed);
}

/* What evicting the slot would lose: more for each call and much more for spent tokens, fading as
 * it lies idle. Garbage has a time far from now, and so is worth next to nothing. */
static double worth(const struct state_slot *slot, int64_t epoch_ms)
{
    union name name;
    struct budget budget = name_read(&name, slot, used_words(0));
    double capacity = bucket_capacity_millitokens(&budget);
    double spent =
        (capacity - bucket_millitokens(slot->bucket, &budget, epoch_ms)) / (capacity + 1);

    uint64_t calls = 0;
    for (int column = 0; column < COLUMN_COUNT; column++)
        calls += slot->counters[column][COUNTER_CALLS];
    double activity = 1 + (double)(calls < BUSY_CALLS ? calls : BUSY_CALLS);

    uint64_t now_s = (uint64_t)epoch_ms / 1000;
    uint64_t used_s = slot->used_epoch_s;
    double idle_s = (double)(now_s > used_s ? now_s - used_s : used_s - now_s);
    return activity * (1 + EMPTY_BUCKET_WEIGHT * spent) / (HALF_WORTH_IDLE_S + idle_s);
}

static struct state_slot *window_slot(struct state_table *table, uint64_t key, size_t index)
{
    return &table->slots[(key * SLOTS_PER_PAGE + index) % TABLE_SLOTS];
}

/* The slot with this key, else the first free one, else the one worth least; and the key that it
 * had. Racing callers choose alike, so one wins and the others then find its slot. */
static struct state_slot *choose(struct state_table *table, uint64_t key, int64_t epoch_ms,
                                 uint64_t *found_key)
{
    uint64_t keys[WINDOW_SLOTS];
    for (size_t i = 0; i < WINDOW_SLOTS; i++) {
        *found_key = keys[i] = window_slot(table, key, i)->key;
        if (keys[i] == key || keys[i] == 0)
            return window_slot(table, key, i);
    }
    size_t victim = 0;
    double least = 0;
    for (size_t i = 0; i < WINDOW_SLOTS; i++) {
        double candidate = worth(window_slot(table, key, i), epoch_ms);
        if (i == 0 || candidate < least) {
            victim = i;
            least = candidate;
        }
    }
    *found_key = keys[victim];
    return window_slot(table, key, victim);
}

/* Leaves the word alone if a faster caller has taken the slot and begun to use it. */
static void clear_word(const struct state_slot *slot, uint64_t old_key, _Atomic uint64_t *word)
{
    uint64_t value = *word;
    if (value != 0 && slot->key == old_key)
        atomic_compare_exchange_strong(word, &value, 0);
}

/* Clears before it takes, so that a kill half-way leaves no origin with another's numbers. */
static bool take_over(struct state_slot *slot, uint64_t old_key, uint64_t key)
{
    clear_word(slot, old_key, &slot->bucket);
    for (int column = 0; column < COLUMN_COUNT; column++)
        for (int counter = 0; counter < COUNTER_COUNT; counter++)
            clear_word(slot, old_key, &slot->counters[column][counter]);
    return atomic_compare_exchange_strong(&slot->key, &old_key, key);
}

struct state_slot *table_claim(struct state_table *table, const char *origin,
                               const struct budget *budget, int64_t epoch_ms, uint64_t *key)
{
    union name name;
    size_t words = name_make(&name, origin, budget);
    *key = name_key(&name, words);

    struct state_slot *slot;
    uint64_t found_key;
    do
        slot = choose(table, *key, epoch_ms, &found_key);
    while (found_key != *key && !take_over(slot, found_key, *key));

    set_if_different(&slot->used_epoch_s, (uint64_t)epoch_ms / 1000);
    /* Every caller does this, since the one who took the slot may have died before it could. */
    for (size_t i = 0; i < words; i++)
        set_if_different(&slot->name[i], name.words[i]);
    return slot;
}

bool slot_describe(const struct state_slot *slot, char origin[ORIGIN_TEXT_BYTES],
                   struct budget *budget)
{
    union name name;
    *budget = name_read(&name, slot, NAME_WORDS);
    size_t length = strnlen(name.fields.origin, ORIGIN_TEXT_BYTES);
    if (length == ORIGIN_TEXT_BYTES || name_key(&name, used_words(length)) != slot->key)
        return false;
    memcpy(origin, name.fields.origin, length + 1);
    return true;
}
