#include "tests/bench/race.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Where a process's code and heap happen to lie makes it a little faster or slower for life, so
 * the rounds are spread over many sets of processes. */
enum { ROUNDS_PER_SET = 8 };

static FILE *open_pipe(const char *name, const char *mode)
{
    FILE *pipe = fopen(rig_path(name), mode);
    must(pipe);
    must_int(unlink(rig_path(name)), 0);
    return pipe;
}

struct worker worker_start(const struct workload *workload, enum contender contender)
{
    const struct site *site = &workload->site;
    const char *programs[][2] = {
        [LANGUAGE_C] = {NULL, build_path("bench/worker")},
        [LANGUAGE_PHP] = {"php", source_path("tests/bench/hosts/worker.php")},
        [LANGUAGE_PYTHON] = {"/usr/bin/python3", source_path("tests/bench/hosts/worker.py")},
    };
    const char *argv[] = {
        programs[workload->language][0],
        programs[workload->language][1],
        workload->style,
        text_of("%s%s", contender == HAPROXY ? site->proxied_url : site->url, workload->path),
        text_of("%d", site->protocol == PROTOCOL_HTTP2 ? (int)CURL_HTTP_VERSION_2_0
                                                       : (int)CURL_HTTP_VERSION_1_1),
        text_of("%" PRId64, workload->bytes),
        NULL};
    must_int(mkfifo(rig_path("orders"), 0600), 0);
    must_int(mkfifo(rig_path("reports"), 0600), 0);
    const struct command command = {argv[0] ? argv : argv + 1, .bare = contender != REDIAL};
    struct worker worker = {.child = start_redirected(&command, "orders", "reports")};
    worker.orders = open_pipe("orders", "we");
    worker.reports = open_pipe("reports", "re");
    return worker;
}

double worker_run(struct worker *worker, int transfers)
{
    char report[32];
    fprintf(worker->orders, "%d\n", transfers);
    fflush(worker->orders);
    if (!fgets(report, sizeof report, worker->reports))
        fail("%s gave up: %s", worker->child->name, child_wait(worker->child)->err.data);
    return strtod(report, NULL) / 1000 / transfers;
}

void worker_stop(struct worker *worker)
{
    fclose(worker->orders);
    must_succeed(child_wait(worker->child));
    fclose(worker->reports);
}

struct tally {
    struct samples bare_us, added_us[CONTENDER_COUNT], relative_rate[CONTENDER_COUNT];
};

static void run_round(struct worker *workers, int transfers, struct tally *tally)
{
    int order[CONTENDER_COUNT] = {0};
    for (int i = 1; i < CONTENDER_COUNT; i++) {
        long place = lrand48() % (i + 1);
        order[i] = order[place];
        order[place] = i;
    }
    double took_us[CONTENDER_COUNT] = {0};
    for (int i = 0; i < CONTENDER_COUNT; i++)
        took_us[order[i]] = worker_run(&workers[order[i]], transfers);
    samples_add(&tally->bare_us, took_us[BARE]);
    for (int i = 0; i < CONTENDER_COUNT; i++) {
        samples_add(&tally->added_us[i], took_us[i] - took_us[BARE]);
        samples_add(&tally->relative_rate[i], took_us[BARE] / took_us[i]);
    }
}

static void run_set(const struct workload *workload, int transfers, struct tally *tally)
{
    struct worker workers[CONTENDER_COUNT];
    for (enum contender i = 0; i < CONTENDER_COUNT; i++) {
        workers[i] = worker_start(workload, i);
        worker_run(&workers[i], transfers); /* connects and warms up */
    }
    for (int round = 0; round < ROUNDS_PER_SET; round++)
        run_round(workers, transfers, tally);
    for (enum contender i = 0; i < CONTENDER_COUNT; i++)
        worker_stop(&workers[i]);
}

struct race_result race(const struct workload *workload, int transfers_per_turn, int rounds)
{
    struct tally tally = {0};
    int64_t sets = scaled(rounds / ROUNDS_PER_SET);
    for (int64_t set = 0; set < sets; set++)
        run_set(workload, transfers_per_turn, &tally);
    must_have_counted(sets * (ROUNDS_PER_SET + 1) * transfers_per_turn);

    struct race_result result = {.bare_us = samples_median(&tally.bare_us)};
    for (int i = 0; i < CONTENDER_COUNT; i++) {
        result.added_us[i] = samples_median(&tally.added_us[i]);
        result.relative_rate[i] = samples_median(&tally.relative_rate[i]);
    }
    return result;
}
