/* No thread owns a look at the file. Each one that finds a look due makes its own, and only one
 * can publish or log what they found. So none waits for another, none works from a stale policy
 * after an idle spell, and a fork in mid-look leaves the child nothing to recover from. */
#include "config/live.h"

#include <errno.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "config/file.h"
#include "config/parse.h"
#include "config/reader.h"
#include "config/snapshot.h"
#include "shim/process/process.h"

enum {
    LOOK_INTERVAL_MS = 1000,
    SETTLING_MS = 500,
    COARSEST_TIMESTAMP_MS = 2000,
    MAX_LOGGED_FAULTS = 20, /* more would use up the rate limit that aborts share */
};

#define NEVER_LOOKED INT64_MIN

static _Atomic int64_t next_look_ms = NEVER_LOOKED;

struct look {
    struct config_snapshot *base;
    bool at_start;
    bool named; /* by REDIAL_CONFIG */
    struct faults faults;
    uint64_t subject; /* stands for the text or error in hand */
    bool speaks;      /* no other look has logged this subject */
};

static struct log_target error_target(const struct config_snapshot *base)
{
    struct log_target target;
    const char *variable = process_variable(VARIABLE_LOG);
    if (variable && log_target_parse(variable, &target))
        return target;
    return base->config ? *config_log(base->config) : (struct log_target){SINK_SYSLOG, NULL};
}

static void log_fault(void *user, const char *file, unsigned line, const char *message)
{
    struct look *look = user;
    unsigned count = look->faults.count;
    if (!look->speaks && count <= 1)
        look->speaks = atomic_exchange(&look->base->complaint, look->subject) != look->subject;
    if (!look->speaks || count > MAX_LOGGED_FAULTS + 1)
        return;
    if (count > MAX_LOGGED_FAULTS)
        message = "more faults follow; 'redial check' lists them all";
    struct log_target target = error_target(look->base);
    log_config_error(&target, file, line, message);
}

/* Either way round, since a file server's clock can be ahead. */
static int64_t distance_from_now_ms(struct timespec time)
{
    return llabs(clock_epoch_ms() - ((int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000));
}

static uint64_t stamp_of(const struct stat *status)
{
    const uint64_t facts[] = {status->st_dev,
                              status->st_ino,
                              (uint64_t)status->st_size,
                              (uint64_t)status->st_mtim.tv_sec,
                              (uint64_t)status->st_mtim.tv_nsec,
                              (uint64_t)status->st_ctim.tv_sec,
                              (uint64_t)status->st_ctim.tv_nsec};
    return XXH64(facts, sizeof facts, 0) | 1;
}

/* 0 while another edit could still get the same timestamp, so that the text is compared again. */
static uint64_t lasting_stamp_of(const struct stat *status)
{
    return distance_from_now_ms(status->st_ctim) > COARSEST_TIMESTAMP_MS + SETTLING_MS
               ? stamp_of(status)
               : 0;
}

static void report_unreadable(struct look *look, int error)
{
    look->subject = (uint64_t)error;
    atomic_store(&look->base->stamp, 0);
    config_file_report(&look->faults, error);
}

static void publish(struct look *look, struct config *config, bool from_file, uint64_t stamp)
{
    struct config_snapshot *fresh = snapshot_new();
    if (!fresh) {
        config_free(config);
        faults_add(&look->faults, "out of memory");
        return;
    }
    fresh->config = config;
    fresh->hash = look->subject;
    fresh->from_file = from_file;
    atomic_store(&fresh->stamp, stamp);
    if (snapshot_publish(look->base, fresh) && from_file && !look->at_start)
        log_config_loaded(config_log(config), config_defaults(config)->log_level, look->faults.file,
                          fresh->hash);
    snapshot_release(fresh);
}

static void load(struct look *look, char *text, size_t length, bool from_file, uint64_t stamp)
{
    struct config_context context = config_context_of_process();
    bool may_pass;
    struct config *config = config_parse(text, length, &context, &look->faults, &may_pass);
    if (config)
        publish(look, config, from_file, stamp);
    else if (!may_pass)
        atomic_store(&look->base->stamp, stamp);
}

static void take_text(struct look *look, struct config_file *file)
{
    struct config_snapshot *base = look->base;
    uint64_t stamp = lasting_stamp_of(&file->status);
    look->subject = XXH64(file->text, file->length, 0);
    if (base->from_file && look->subject == base->hash) {
        atomic_store(&base->complaint, 0);
        atomic_store(&base->stamp, stamp);
    } else if (!look->at_start && reader_is_empty(file->text, file->length)) {
        faults_add(&look->faults, "the file is empty, so the policy stays as it was");
        atomic_store(&base->stamp, stamp);
    } else {
        load(look, file->text, file->length, true, stamp);
    }
}

static void take_error(struct look *look, int error)
{
    bool wants_defaults = !look->named && config_file_is_absent(error) && !look->base->from_file;
    if (!wants_defaults) {
        report_unreadable(look, error);
        return;
    }
    look->subject = (uint64_t)error;
    if (!look->base->config)
        load(look, (char[1]){0}, 0, false, 0);
}

static bool is_unchanged(const char *path, const struct stat *before)
{
    struct stat after;
    return stat(path, &after) == 0 && stamp_of(&after) == stamp_of(before);
}

/* At start there is no policy to keep meanwhile, so the file is taken as it is. */
static void read_file(struct look *look)
{
    const char *path = look->faults.file;
    struct config_file file;
    int error = config_file_read(path, &file);
    if (error)
        take_error(look, error);
    else if (look->at_start || (distance_from_now_ms(file.status.st_mtim) >= SETTLING_MS &&
                                is_unchanged(path, &file.status)))
        take_text(look, &file);
    free(file.text);
}

static __attribute__((noinline, cold)) void look_at_file(bool at_start, int64_t now_ms)
{
    int saved_errno = errno;
    const char *named = process_variable(VARIABLE_CONFIG);
    const char *path = named ? named : CONFIG_DEFAULT_PATH;
    struct look look = {.base = snapshot_acquire(), .named = named};
    look.at_start = at_start && !look.base->config;
    look.faults = (struct faults){log_fault, &look, path, 0, 0};

    struct stat status;
    if (!look.at_start && stat(path, &status) != 0)
        take_error(&look, errno);
    else if (look.at_start || stamp_of(&status) != atomic_load(&look.base->stamp))
        read_file(&look);

    snapshot_release(look.base);
    atomic_store(&next_look_ms, now_ms + LOOK_INTERVAL_MS);
    errno = saved_errno;
}

static __attribute__((noinline)) void move_lease(struct config_lease *lease)
{
    config_lease_release(lease);
    lease->snapshot = snapshot_acquire();
    lease->config = lease->snapshot->config;
}

bool config_lease_renew(struct config_lease *lease, int64_t now_ms)
{
    int64_t due_ms = atomic_load_explicit(&next_look_ms, memory_order_acquire);
    if (now_ms >= due_ms)
        look_at_file(due_ms == NEVER_LOOKED, now_ms);
    if (snapshot_is_current(lease->snapshot))
        return false;
    move_lease(lease);
    return true;
}

void config_lease_release(struct config_lease *lease)
{
    if (lease->snapshot)
        snapshot_release(lease->snapshot);
    *lease = (struct config_lease){0};
}
