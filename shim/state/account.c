#include "shim/state/account.h"

#include "shim/policy/budget.h"
#include "shim/process/process.h"
#include "shim/state/store.h"

#include <errno.h>

/* Serves every origin while there is no memory for a table, so that retries stay bounded. */
static struct state_slot spare_slot;

static bool observes(const struct account *account)
{
    return account->settings->mode != MODE_ENFORCE;
}

/* Out of line, to keep the success path short. */
__attribute__((noinline)) static void find_slot(struct account *account, enum store_check check,
                                                int64_t now_ms)
{
    int saved_errno = errno;
    struct state_table *table = store_table(account->options, check, now_ms);
    if (table) {
        account->slot = table_claim(table, account->origin, &account->settings->budget,
                                    clock_epoch_ms(), &account->key);
    } else {
        account->slot = &spare_slot;
        account->key = 0;
    }
    /* All accounts fall due together, so the first of them finds the store's check due too. */
    account->find_due_ms = store_next_check_ms(now_ms);
    errno = saved_errno;
}

/* A failure can afford to make sure that the file is the one that other processes now use. */
static void find_slot_after_failure(struct account *account)
{
    find_slot(account, CHECK_NOW, clock_monotonic_ms());
}

static bool holds_slot(const struct account *account)
{
    return atomic_load_explicit(&account->slot->key, memory_order_relaxed) == account->key;
}

static void count(const struct account *account, enum counter counter, uint64_t amount)
{
    enum column column = observes(account) ? COLUMN_OBSERVE : COLUMN_ENFORCE;
    atomic_fetch_add_explicit(&account->slot->counters[column][counter], amount,
                              memory_order_relaxed);
}

static void add_tokens(const struct account *account, uint32_t millitokens)
{
    uint64_t bucket = atomic_load_explicit(&account->slot->bucket, memory_order_relaxed);
    /* An evicted origin starts again with a full bucket, so there is nothing to add to. */
    while (bucket != 0 && millitokens != 0 && !observes(account) && holds_slot(account) &&
           !atomic_compare_exchange_weak(&account->slot->bucket, &bucket,
                                         bucket_add(bucket, millitokens))) {
    }
}

void account_open(struct account *account, const struct state_options *options, const char *origin,
                  const struct settings *settings)
{
    *account = (struct account){.options = options,
                                .origin = origin,
                                .settings = settings,
                                .slot = &spare_slot,
                                .find_due_ms = INT64_MIN};
}

void account_count_call(struct account *account, int64_t now_ms)
{
    if (now_ms >= account->find_due_ms || !holds_slot(account))
        find_slot(account, CHECK_IF_DUE, now_ms);
    count(account, COUNTER_CALLS, 1);
}

void account_credit_success(struct account *account)
{
    /* The call may have been counted long ago, and the file replaced or cut short since. */
    int64_t now_ms = clock_monotonic_ms();
    if (now_ms >= account->find_due_ms)
        find_slot(account, CHECK_IF_DUE, now_ms);
    add_tokens(account, account->settings->budget.ratio_millitokens);
}

bool account_take_token(struct account *account, int64_t now_ms)
{
    const struct budget *budget = &account->settings->budget;
    if (!budget->enabled)
        return true;
    find_slot(account, CHECK_NOW, now_ms);
    uint64_t before = account->slot->bucket;
    for (;;) {
        uint64_t after = before;
        /* The clock is read after the word, so a process that was held up stores no stale time. */
        bool taken = bucket_take(&after, budget, clock_epoch_ms());
        if (observes(account) || after == before ||
            atomic_compare_exchange_weak(&account->slot->bucket, &before, after))
            return taken;
    }
}

void account_return_token(struct account *account)
{
    find_slot_after_failure(account);
    add_tokens(account, MILLITOKENS_PER_TOKEN);
}

void account_count_retry(struct account *account, int64_t wait_ms)
{
    find_slot_after_failure(account);
    count(account, COUNTER_RETRIES, 1);
    count(account, COUNTER_WAIT_MS, wait_ms > 0 ? (uint64_t)wait_ms : 0);
}

void account_count_recovery(struct account *account)
{
    find_slot_after_failure(account);
    count(account, COUNTER_RECOVERED, 1);
}

void account_count_abort(struct account *account, enum abort_reason reason)
{
    find_slot_after_failure(account);
    count(account, (enum counter)(COUNTER_ABORTS + reason), 1);
}
