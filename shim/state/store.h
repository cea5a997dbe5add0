/* This process's view of each state folder: the shared table if it can be had, else a private one.
 *
 * A table keeps its address for good. When its file is replaced or lost, other memory takes that
 * address, so no thread is ever left with a dangling slot. These calls change errno. */
#pragma once

#include "shim/state/account.h"
#include "shim/state/table.h"

/* The next multiple of 1,024 ms. */
static inline int64_t store_next_check_ms(int64_t now_ms)
{
    return (now_ms | 1023) + 1;
}

enum store_check { CHECK_IF_DUE, CHECK_NOW };

/* The table for these options, after a check that its file is still the right one. NULL only
 * without memory. Logs a folder's first fault. */
struct state_table *store_table(const struct state_options *options, enum store_check check,
                                int64_t now_ms);
