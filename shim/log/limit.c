#include "shim/log/limit.h"

/* Linux's process ids fit in 22 bits, which leaves 139 years of milliseconds for the value. */
enum { VALUE_BITS = 42, SECOND_MS = 1000 };

static const uint64_t value_mask = (UINT64_C(1) << VALUE_BITS) - 1;

static uint64_t entry_of(pid_t pid, int64_t value)
{
    return (uint64_t)pid << VALUE_BITS | ((uint64_t)value & value_mask);
}

/* 0 if the entry is another process's. */
static int64_t value_for(pid_t pid, uint64_t entry)
{
    return (entry & ~value_mask) == entry_of(pid, 0) ? (int64_t)(entry & value_mask) : 0;
}

bool limit_admit(struct log_limit *limit, pid_t pid, enum log_level level, int64_t now_ms)
{
    if (now_ms < value_for(pid, atomic_load(&limit->paused_until)))
        return false;
    _Atomic uint64_t *places = limit->taken_until[level - LEVEL_ERR];
    for (size_t i = 0; i < LINES_PER_SECOND; i++) {
        uint64_t seen = atomic_load(&places[i]);
        if (now_ms >= value_for(pid, seen) &&
            atomic_compare_exchange_strong(&places[i], &seen, entry_of(pid, now_ms + SECOND_MS)))
            return true;
    }
    return false;
}

void limit_pause(struct log_limit *limit, pid_t pid, int64_t now_ms)
{
    atomic_store(&limit->paused_until, entry_of(pid, now_ms + SECOND_MS));
}

void limit_add_lost(struct log_limit *limit, pid_t pid, int64_t lines)
{
    uint64_t seen = atomic_load(&limit->lost);
    while (!atomic_compare_exchange_weak(&limit->lost, &seen,
                                         entry_of(pid, value_for(pid, seen) + lines)))
        continue;
}

int64_t limit_take_lost(struct log_limit *limit, pid_t pid)
{
    return value_for(pid, atomic_exchange(&limit->lost, 0));
}
