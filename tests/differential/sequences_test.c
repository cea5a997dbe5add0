/* Plays the same random sequences under a preload and bare, in player/. */
#include <inttypes.h>
#include <stdio.h>

#include "tests/differential/amount.h"
#include "tests/support/scenario.h"

enum { BATCH_SEQUENCES = 250, BATCH_LIMIT_MS = 10 * PATIENCE_MS, SHARE_COUNT = 7 };

/* In the order that the player prints them. */
enum { PLAIN, RETRIED, RESUMED, WITHHELD, UNCOMPARED, KIND_COUNT };

struct stage {
    const char *ports[2];
    bool bare; /* in both runs */
    int64_t transfers[KIND_COUNT];
};

static struct stage set_stage(void)
{
    static const char *const rules[][2] = {
        {"body", "transient.body = 400 BUSY\npersistent.body = 503 NEVER"},
        {"small", "replay_limit = 1KiB"},
        {"limits", "attempt_timeout = 5m\nstall_timeout = 5m"},
        {"observe", "mode = observe"},
        {"off", "mode = off"},
    };
    /* They only name origins. The player leads every connection to a socket of its own. */
    const struct stage stage = {
        .ports = {text_of("%d", reserve_port()), text_of("%d", reserve_port())}};
    const char *config = "[default]\nbase_delay = 0\nattempts = 4\nbudget = off\n";
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        config = text_of("%s[%s]\nhost = 127.0.0.1:%s\npath = /%s\n%s\n", config, rules[i][0],
                         stage.ports[1], rules[i][0], rules[i][1]);
    rig_config(config);
    rig_write_text("part.txt", "a file to upload\n");
    return stage;
}

static const struct child *play(const struct stage *stage, const char *role, bool bare,
                                int64_t first, int64_t count)
{
    const struct child *child =
        RUN_WITH(ARGV(build_path("tests/player"), role, "journal", stage->ports[0], stage->ports[1],
                      text_of("%" PRId64, first), text_of("%" PRId64, count)),
                 ENV("REDIAL_LOG=file:/dev/null"), .bare = bare, .limit_ms = BATCH_LIMIT_MS);
    /* Criterion would cut a long message short. */
    fputs(child->err.data, stderr);
    cr_assert(child->exit_code == 0 && !child->err.size,
              "%s ended with %d; to replay: make test-differential SEED=N SEQUENCES=1", role,
              child->exit_code);
    return child;
}

static void compare(struct stage *stage, int64_t first, int64_t end)
{
    for (; first < end; first += BATCH_SEQUENCES) {
        const int64_t count = end - first < BATCH_SEQUENCES ? end - first : BATCH_SEQUENCES;
        play(stage, "record", stage->bare, first, count);
        char *counts = play(stage, "compare", true, first, count)->out.data;
        for (int kind = 0; kind < KIND_COUNT; kind++)
            stage->transfers[kind] += strtoll(counts, &counts, 10);
    }
}

static void compare_share(int share)
{
    const int64_t seed = amount("SEED", 1), total = amount("SEQUENCES", 2000);
    const int64_t first = seed + total * share / SHARE_COUNT;
    const int64_t end = seed + total * (share + 1) / SHARE_COUNT;
    struct stage stage = set_stage();
    compare(&stage, first, end);

    const int64_t *transfers = stage.transfers;
    cr_log_info("%" PRId64 " sequences; transfers: %" PRId64 " plain, %" PRId64 " retried, %" PRId64
                " resumed, %" PRId64 " withheld, %" PRId64 " not compared",
                end - first, transfers[PLAIN], transfers[RETRIED], transfers[RESUMED],
                transfers[WITHHELD], transfers[UNCOMPARED]);
    /* Runs would also agree if redial did nothing, or if no transfer got anywhere. */
    if (end - first >= BATCH_SEQUENCES) {
        must_at_least(transfers[PLAIN], end - first);
        must_at_least(transfers[RETRIED], (end - first) / 4);
        must_at_least(transfers[RESUMED], (end - first) / 50);
        must_between(transfers[UNCOMPARED], 0, (end - first) / 20);
    }
}

#define SHARE(number)                                                                              \
    Test(sequences, agree_with_bare_libcurl_##number)                                              \
    {                                                                                              \
        compare_share(number);                                                                     \
    }

SHARE(0)
SHARE(1)
SHARE(2)
SHARE(3)
SHARE(4)
SHARE(5)
SHARE(6)

Test(sequences, agree_between_two_bare_runs)
{
    struct stage stage = set_stage();
    stage.bare = true;
    compare(&stage, 1, 1 + BATCH_SEQUENCES);
    must_at_least(stage.transfers[PLAIN], BATCH_SEQUENCES);
}
