/* What a process pays once: loading the library, its first transfer, and a large config. */
#include "tests/bench/race.h"
#include "tests/bench/stopwatch.h"

#include <spawn.h>
#include <sys/wait.h>

static double run_true_us(const char *library)
{
    char *argv[] = {"/bin/true", NULL};
    char *environment[] = {text_of("LD_PRELOAD=%s", library), NULL};
    pid_t child;
    int status;
    int64_t began_ns = stopwatch_ns(CLOCK_MONOTONIC);
    must_int(posix_spawn(&child, argv[0], NULL, NULL, argv, environment), 0);
    must(waitpid(child, &status, 0) == child && status == 0);
    return (double)(stopwatch_ns(CLOCK_MONOTONIC) - began_ns) / 1000;
}

static double first_transfer_us(enum contender contender)
{
    const struct workload workload = {LANGUAGE_C, "new_handle", nginx_site(PROTOCOL_PLAIN),
                                      nginx_file(SMALL_BYTES), SMALL_BYTES};
    struct worker worker = worker_start(&workload, contender);
    double took_us = worker_run(&worker, 1);
    worker_stop(&worker);
    return took_us;
}

static double start_without_libcurl_us(enum contender contender)
{
    return run_true_us(build_path(contender == BARE ? "bench/empty.so" : "libredial.so"));
}

struct pairs {
    struct samples bare_us, added_us;
};

/* Returns what redial added in this pair. Each goes first in every other round. */
static double add_pair(struct pairs *pairs, double (*measure_us)(enum contender), int64_t round)
{
    double took_us[CONTENDER_COUNT] = {0};
    for (int64_t turn = round; turn < round + 2; turn++) {
        enum contender contender = turn % 2 ? BARE : REDIAL;
        took_us[contender] = measure_us(contender);
    }
    samples_add(&pairs->bare_us, took_us[BARE]);
    samples_add(&pairs->added_us, took_us[REDIAL] - took_us[BARE]);
    return took_us[REDIAL] - took_us[BARE];
}

static void print_row(const char *name, struct pairs *pairs, const char *target, bool met)
{
    printf("| %s | %.0f | %+.0f | %s: %s |\n", name, samples_median(&pairs->bare_us),
           samples_median(&pairs->added_us), target, verdict(met));
}

static void print_start_without_libcurl(void)
{
    struct pairs pairs = {0};
    for (int64_t round = 0; round < scaled(3000); round++)
        add_pair(&pairs, start_without_libcurl_us, round);
    double share = samples_median(&pairs.added_us) / samples_median(&pairs.bare_us);
    print_row("`true`, beside an empty preloaded library", &pairs,
              text_of("within 3%% (%.1f%%)", 100 * share), share <= 0.03);
}

static void print_first_transfers(void)
{
    struct pairs none = {0}, thousand = {0}, ten_thousand = {0};
    struct samples growth = {0};
    int64_t rounds = scaled(300);
    for (int64_t round = 0; round < rounds; round++)
        add_pair(&none, first_transfer_us, round);
    double fixed_us = samples_median(&none.added_us);
    print_row("First transfer", &none, "under 200", fixed_us < 200);
    must_have_counted(rounds);

    rounds = scaled(60);
    for (int64_t round = 0; round < rounds; round++) {
        use_rules(1000);
        double load_us = add_pair(&thousand, first_transfer_us, round) - fixed_us;
        use_rules(10000);
        samples_add(&growth,
                    (add_pair(&ten_thousand, first_transfer_us, round) - fixed_us) / load_us);
    }
    must_have_counted(2 * rounds);
    print_row("First transfer, 1,000 rules", &thousand, "under 5000",
              samples_median(&thousand.added_us) < 5000);
    print_row("First transfer, 10,000 rules", &ten_thousand,
              text_of("at most 12 times the load of 1,000 (%.1f)", samples_median(&growth)),
              samples_median(&growth) <= 12);
}

void bench_startup(void)
{
    use_one_core();
    puts("\n### Start-up\n\nMicroseconds. A first transfer runs from `curl_easy_init` to "
         "`curl_easy_cleanup` in a new process,\nand includes reading the config and opening an "
         "existing state file.");
    print_table_head("Step | Without | redial adds | Target");
    print_start_without_libcurl();
    print_first_transfers();
}
