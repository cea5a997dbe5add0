#include "config/snapshot.h"

#include <pthread.h>
#include <stdio.h>

#include "config/parse.h"
#include "tests/unit/config_fixture.h"

enum { THREADS = 4, ROUNDS = 5000 };

static void ignore_fault(void *user, const char *file, unsigned line, const char *message)
{
    (void)user, (void)file, (void)line, (void)message;
}

/* Its `attempts` repeats its hash, so that a reader can tell that the two belong together. */
static struct config_snapshot *numbered_snapshot(uint64_t number)
{
    char text[64];
    int length = snprintf(text, sizeof text, "[default]\nattempts = %d\n", (int)number);
    struct faults faults = {ignore_fault, NULL, "", 0, 0};
    bool may_pass;
    struct config_snapshot *snapshot = snapshot_new();
    snapshot->config =
        config_parse(text, (size_t)length, &(struct config_context){0}, &faults, &may_pass);
    snapshot->hash = number;
    return snapshot;
}

static void *count_up(void *published)
{
    for (int round = 0; round < ROUNDS; round++) {
        struct config_snapshot *old = snapshot_acquire();
        struct config_snapshot *fresh = numbered_snapshot(old->hash + 1);
        *(uint64_t *)published += snapshot_publish(old, fresh);
        snapshot_release(fresh);
        if (old->hash)
            must_int(config_defaults(old->config)->attempts, old->hash);
        snapshot_release(old);
    }
    return NULL;
}

Test(config_snapshot, racing_threads_lose_no_update_and_reuse_their_snapshots)
{
    pthread_t threads[THREADS];
    uint64_t published[THREADS] = {0};
    for (int i = 0; i < THREADS; i++)
        must_int(pthread_create(&threads[i], NULL, count_up, &published[i]), 0);
    uint64_t total = 0;
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        total += published[i];
    }
    must_at_least(total, ROUNDS);
    must_int(snapshot_acquire()->hash, total);

    /* A claim takes the newest free one, which leads to all but one or two of the others. */
    int made = 0;
    for (const struct config_snapshot *each = snapshot_new(); each; each = each->next)
        made++;
    must_between(made, 1, 10 * THREADS);
}
