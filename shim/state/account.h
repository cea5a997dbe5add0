/* One origin's token bucket and counters, shared by a user's processes.
 *
 * An account belongs to one thread at a time, and needs no closing. No call fails, blocks or
 * changes errno: without the shared file, the account lives in this process alone. */
#pragma once

#include "shim/log/log.h"
#include "shim/policy/verdict.h"

/* Where the accounts are kept. */
struct state_options {
    bool shared;
    const char *folder; /* NULL for the default */
    const struct log_target *log;
};

struct state_slot;

struct account {
    const struct state_options *options;
    const char *origin;
    const struct settings *settings;
    struct state_slot *slot;
    uint64_t key;
    int64_t find_due_ms; /* when to look for the slot afresh */
};

/* The three arguments must outlive the account's use. The settings give the budget and mode. */
void account_open(struct account *account, const struct state_options *options, const char *origin,
                  const struct settings *settings);

/* These two are on the success path: a few dozen instructions, and no system call but for the
 * process's one look a second at the file. */
void account_count_call(struct account *account, int64_t now_ms);
void account_credit_success(struct account *account);

/* While observing, only says whether there is one. */
bool account_take_token(struct account *account, int64_t now_ms);
void account_return_token(struct account *account);

void account_count_retry(struct account *account, int64_t wait_ms);
void account_count_recovery(struct account *account);
void account_count_abort(struct account *account, enum abort_reason reason);
