/* Runs the same transfers bare, with redial and through HAProxy, in short turns and shuffled order,
 * and compares the turns of each round, so that whatever else the machine does cancels out. */
#pragma once

#include "tests/bench/bench.h"

enum language { LANGUAGE_C, LANGUAGE_PHP, LANGUAGE_PYTHON };

/* A second bare process shows how far apart two equal ones come out. */
enum contender { BARE, BARE_AGAIN, REDIAL, HAPROXY, CONTENDER_COUNT };

struct workload {
    enum language language;
    const char *style; /* as hosts/worker.c names them */
    struct site site;
    const char *path;
    int64_t bytes;
};

/* A host program that makes transfers when told to. */
struct worker {
    struct child *child;
    FILE *orders, *reports;
};

struct worker worker_start(const struct workload *workload, enum contender contender);
/* Returns the microseconds for each. */
double worker_run(struct worker *worker, int transfers);
void worker_stop(struct worker *worker);

/* Medians over the rounds. */
struct race_result {
    double bare_us;
    double added_us[CONTENDER_COUNT];
    double relative_rate[CONTENDER_COUNT];
};

struct race_result race(const struct workload *workload, int transfers_per_turn, int rounds);
