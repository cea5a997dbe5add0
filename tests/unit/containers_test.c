/* The buffer, the registry and the timetable. */
#include <criterion/criterion.h>
#include <errno.h>
#include <pthread.h>

#include "shim/transfer/registry.h"
#include "shim/transfer/timetable.h"
#include "tests/unit/policy_fixture.h"

Test(buffer, keeps_its_bytes_as_it_grows)
{
    const struct bytes source = pattern_bytes(100000);
    struct buffer buffer = {0};
    must_str(buffer_span(&buffer).data, "");
    for (size_t piece = 0; buffer.length + piece <= source.size; piece++)
        must(buffer_append(&buffer, source.data + buffer.length, piece));
    must_between(buffer.length, source.size - 500, buffer.capacity);
    must(span_equals(buffer_span(&buffer), (struct span){source.data, buffer.length}));
    buffer_free(&buffer);
}

Test(buffer, tells_an_empty_text_from_none)
{
    struct buffer buffer = {0};
    const char *texts[] = {NULL, "a longer text", "short", "", NULL};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        must(buffer_set_text(&buffer, texts[i]));
        must_str(buffer_text(&buffer), texts[i]);
    }
    buffer_free(&buffer);
}

Test(buffer, is_unchanged_by_a_failure)
{
    struct buffer buffer = {0};
    must(buffer_set_text(&buffer, "kept"));
    errno = EDOM;
    must(!buffer_reserve(&buffer, PTRDIFF_MAX));
    must_int(errno, EDOM);
    must_str(buffer_text(&buffer), "kept");
    buffer_free(&buffer);
}

Test(buffer, keeps_only_small_memory_when_cleared)
{
    struct buffer buffer = {0};
    must(buffer_append(&buffer, pattern_bytes(1000).data, 1000));
    buffer_clear(&buffer, 1000);
    must_int(buffer.length, 0);
    must_int(buffer.capacity, 1000);
    buffer_clear(&buffer, 999);
    must(!buffer.data && !buffer.capacity);
}

static struct registry registry;

Test(registry, a_key_means_its_latest_value)
{
    static int key, old, latest;
    must(!registry_find(&registry, NULL) && !registry_find(&registry, &key));
    must(registry_add(&registry, &key, &old) && registry_add(&registry, &key, &latest));
    registry_remove(&registry, &key, &old);
    must(registry_find(&registry, &key) == &latest);
    registry_remove(&registry, &key, &latest);
    must(!registry_find(&registry, &key) && !registry_find(&registry, NULL));
}

enum { THREADS = 4, KEYS_EACH = 4 };

static char *keys[THREADS][KEYS_EACH];

static const struct registry_entry *pick_keys_of_one_bucket(void)
{
    static char addresses[1 << 20];
    const struct registry_entry *bucket = registry_bucket(&registry, addresses);
    int found = 0;
    for (size_t i = 0; i < sizeof addresses && found < THREADS * KEYS_EACH; i++) {
        if (registry_bucket(&registry, addresses + i) == bucket) {
            keys[found / KEYS_EACH][found % KEYS_EACH] = addresses + i;
            found++;
        }
    }
    must_int(found, (int64_t)THREADS * KEYS_EACH);
    return bucket;
}

static void *churn(void *own_keys)
{
    char **own = own_keys;
    for (int round = 0; round < 20000; round++) {
        for (int i = 0; i < KEYS_EACH; i++)
            must(!registry_find(&registry, own[i]) && registry_add(&registry, own[i], own[i]));
        for (int i = 0; i < KEYS_EACH; i++) {
            must(registry_find(&registry, own[i]) == own[i]);
            registry_remove(&registry, own[i], own[i]);
        }
    }
    return NULL;
}

Test(registry, threads_share_a_bucket_and_reuse_its_entries)
{
    const struct registry_entry *bucket = pick_keys_of_one_bucket();
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        must_int(pthread_create(&threads[i], NULL, churn, keys[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    int entries = 0;
    for (; bucket; bucket = bucket->next)
        entries++;
    must_between(entries, KEYS_EACH, 160);
}

Test(timetable, the_first_is_the_earliest_after_any_change)
{
    struct appointment appointments[50] = {0};
    struct timetable timetable = {0};
    must(timetable_reserve(&timetable, COUNT_OF(appointments)));
    uint64_t seed = 1;
    for (int change = 0; change < 20000; change++) {
        struct appointment *chosen = &appointments[draw(&seed) % COUNT_OF(appointments)];
        if (draw(&seed) % 4 == 0 && timetable.count)
            chosen = timetable_first(&timetable);
        const bool sets = draw(&seed) % 2;
        if (sets)
            timetable_set(&timetable, chosen, draw(&seed) % 100);
        else
            timetable_cancel(&timetable, chosen);
        must_int(chosen->place != 0, sets);

        const struct appointment *first = timetable_first(&timetable);
        size_t count = 0;
        for (size_t i = 0; i < COUNT_OF(appointments); i++) {
            count += appointments[i].place != 0;
            must(!appointments[i].place || (first && first->at_ms <= appointments[i].at_ms));
        }
        must_int(timetable.count, count);
        must(!first || first->place == 1);
    }
    buffer_free(&timetable.heap);
}
