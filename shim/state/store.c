#include "shim/state/store.h"

#include "shim/state/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* One for each value that `state` has had. Never freed, as transfers keep the policy that they
 * began with. */
struct store {
    struct store *next;
    struct state_table *table;
    bool shared;        /* what was asked for */
    const char *folder; /* NULL for the default */
    atomic_bool on_file;
    atomic_bool reported;
    _Atomic uint64_t device, inode;
    _Atomic int64_t check_due_ms;
    char folder_text[];
};

static struct store *_Atomic stores;

static bool serves(const struct store *store, const struct state_options *options)
{
    if (!store->shared || !options->shared)
        return store->shared == options->shared;
    if (!store->folder || !options->folder)
        return store->folder == options->folder;
    return strcmp(store->folder, options->folder) == 0;
}

static struct store *find(struct store *store, const struct state_options *options)
{
    while (store && !serves(store, options))
        store = store->next;
    return store;
}

static struct state_table *map_private_table(void)
{
    void *table = mmap(NULL, sizeof(struct state_table), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return table == MAP_FAILED ? NULL : table;
}

/* Puts `table` at the store's address in one step, whatever other threads are doing there. */
static bool install(struct store *store, struct state_table *table)
{
    if (!table)
        return false;
    if (!store->table) {
        store->table = table;
        return true;
    }
    if (mremap(table, sizeof *table, sizeof *table, MREMAP_MAYMOVE | MREMAP_FIXED, store->table) !=
        MAP_FAILED)
        return true;
    munmap(table, sizeof *table);
    return false;
}

/* Returns why the store is not on its file, if there is something to tell. */
static struct state_fault attach(struct store *store)
{
    struct state_fault fault = {0};
    struct file_identity identity;
    if (store->shared &&
        install(store, state_file_map(store->folder, geteuid(), &identity, &fault))) {
        store->device = identity.device;
        store->inode = identity.inode;
        store->on_file = true;
        return (struct state_fault){0};
    }
    if ((store->on_file || !store->table) && install(store, map_private_table())) {
        /* The old file may be cut short by now, or belong to the user that we no longer are. */
        store->on_file = false;
    }
    return fault;
}

static void report_once(struct store *store, const struct log_target *log, struct state_fault fault)
{
    if (!fault.what || atomic_exchange(&store->reported, true))
        return;
    char folder[STATE_PATH_BYTES];
    char cause[STATE_FAULT_BYTES];
    char message[2 * STATE_FAULT_BYTES];
    state_folder(store->folder, geteuid(), folder);
    state_fault_describe(fault, cause, sizeof cause);
    (void)snprintf(message, sizeof message, "%s; this process keeps its own budgets", cause);
    log_state_error(log, folder, message);
}

/* Returns the store that is listed for these options: this one, unless another thread was first. */
static struct store *publish(struct store *store, const struct state_options *options)
{
    store->next = stores;
    do {
        struct store *rival = find(store->next, options);
        if (rival) {
            munmap(store->table, sizeof *store->table);
            free(store);
            return rival;
        }
    } while (!atomic_compare_exchange_weak(&stores, &store->next, store));
    return store;
}

static struct store *create(const struct state_options *options, int64_t now_ms)
{
    size_t folder_bytes = options->shared && options->folder ? strlen(options->folder) + 1 : 0;
    struct store *store = calloc(1, sizeof *store + folder_bytes);
    if (!store)
        return NULL;
    store->shared = options->shared;
    if (folder_bytes)
        store->folder = memcpy(store->folder_text, options->folder, folder_bytes);
    store->check_due_ms = store_next_check_ms(now_ms);
    struct state_fault fault = attach(store);
    if (!store->table) {
        free(store);
        return NULL;
    }
    store = publish(store, options);
    report_once(store, options->log, fault);
    return store;
}

static bool needs_attaching(struct store *store, enum store_check check, int64_t now_ms)
{
    bool due = now_ms >= store->check_due_ms;
    if (due)
        store->check_due_ms = store_next_check_ms(now_ms);
    if (!store->on_file)
        return due;
    struct file_identity identity = {store->device, store->inode};
    return (due || check == CHECK_NOW) &&
           !state_file_is_current(store->folder, geteuid(), identity);
}

struct state_table *store_table(const struct state_options *options, enum store_check check,
                                int64_t now_ms)
{
    struct store *store = find(stores, options);
    if (!store)
        store = create(options, now_ms);
    else if (store->shared && needs_attaching(store, check, now_ms))
        report_once(store, options->log, attach(store));
    return store ? store->table : NULL;
}
