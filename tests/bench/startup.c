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

/* For its turn as the baseline, or as the one that is compared with it. */
typedef double measure(bool baseline);

struct comparison {
    double baseline_us, added_us;
};

static struct comparison compare(measure *take, int64_t pairs)
{
    struct samples baseline_us = {0}, added_us = {0};
    for (int64_t pair = 0; pair < pairs; pair++) {
        bool baseline_first = pair % 2;
        double first = take(baseline_first), second = take(!baseline_first);
        samples_add(&baseline_us, baseline_first ? first : second);
        samples_add(&added_us, baseline_first ? second - first : first - second);
    }
    return (struct comparison){samples_median(&baseline_us), samples_median(&added_us)};
}

static double start_without_libcurl_us(bool baseline)
{
    return run_true_us(build_path(baseline ? "bench/empty.so" : "libredial.so"));
}

static double first_transfer_us(bool baseline)
{
    const struct workload workload = {LANGUAGE_C, "new_handle", nginx_site(PROTOCOL_PLAIN),
                                      nginx_file(SMALL_BYTES), SMALL_BYTES};
    struct worker worker = worker_start(&workload, baseline ? BARE : REDIAL);
    double took_us = worker_run(&worker, 1);
    worker_stop(&worker);
    return took_us;
}

static struct comparison compare_first_transfers(int rules, int64_t pairs)
{
    use_rules(rules);
    struct comparison result = compare(first_transfer_us, pairs);
    must_have_counted(pairs);
    return result;
}

static void print_row(const char *name, struct comparison result, const char *target, bool met)
{
    printf("| %s | %.0f | %+.0f | %s: %s |\n", name, result.baseline_us, result.added_us, target,
           verdict(met));
}

void bench_startup(void)
{
    use_one_core();
    puts("\n### Start-up\n\nMicroseconds. A first transfer runs from `curl_easy_init` to "
         "`curl_easy_cleanup` in a new process,\nand includes reading the config and opening the "
         "state file.");
    print_table_head("Step | Without | redial adds | Target");
    struct comparison result = compare(start_without_libcurl_us, scaled(3000));
    print_row("`true`, beside an empty preloaded library", result,
              text_of("3%% (%.0f)", 0.03 * result.baseline_us),
              result.added_us <= 0.03 * result.baseline_us);

    result = compare_first_transfers(0, scaled(300));
    print_row("First transfer", result, "under 200", result.added_us < 200);
    double no_rules_us = result.added_us;
    result = compare_first_transfers(1000, scaled(60));
    print_row("First transfer, 1,000 rules", result, "under 5000", result.added_us < 5000);
    double thousand_us = result.added_us - no_rules_us;
    result = compare_first_transfers(10000, scaled(60));
    double growth = (result.added_us - no_rules_us) / thousand_us;
    print_row("First transfer, 10,000 rules", result,
              text_of("about 10 times the load of 1,000, at most 12 (%.1f)", growth), growth <= 12);
}
