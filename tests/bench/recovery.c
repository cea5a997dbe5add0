/* A curl process for each call, against a server in trouble. */
#include "tests/bench/bench.h"
#include "tests/bench/chart.h"
#include "tests/support/server.h"
#include "tests/support/threads.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OUTAGE_MS = 1400, LIMIT_PER_S = 20, BURST_MS = 100, GATHERING_MS = 1500 };

enum method { NO_RETRIES, CURL_RETRY, SIDECAR, PRELOAD, METHOD_COUNT };
static const char *const METHOD_NAMES[] = {"No retries", "curl --retry 4", "HAProxy", "redial"};

struct outcome {
    int calls, successes;
    struct trace trace;
    int64_t last_success_ms, last_call_ms;
};

struct trial;

struct trouble {
    const char *title;
    struct step (*answer)(struct trial *trial, int64_t at_ms);
    int calls;
    int gap_ms;  /* between their starts */
    int over_ms; /* when it ends, or 0 if it lasts as long as the calls come */
    const char *target;
    bool (*met)(const struct outcome *outcome);
};

struct trial {
    const struct trouble *trouble;
    struct outcome outcome;
    struct bytes arrivals;
    bool *seen;
    int64_t began_ms;
    unsigned short dice[3];
    int64_t window;
    int admitted;
};

static struct step be_dead(struct trial *trial, int64_t at_ms)
{
    (void)trial, (void)at_ms;
    return BUSY_503;
}

static struct step be_flaky(struct trial *trial, int64_t at_ms)
{
    (void)at_ms;
    return erand48(trial->dice) < 0.2 ? BUSY_503 : OK_200;
}

static struct step come_back(struct trial *trial, int64_t at_ms)
{
    return at_ms < trial->trouble->over_ms ? BUSY_503 : OK_200;
}

static struct step limit_rate(struct trial *trial, int64_t at_ms)
{
    if (trial->window != at_ms / 1000)
        trial->admitted = 0;
    trial->window = at_ms / 1000;
    if (trial->admitted++ < LIMIT_PER_S)
        return OK_200;
    return STEP(.status = 429, .headers = "Retry-After: 1\r\n");
}

static double requests_each(const struct outcome *outcome)
{
    return (double)outcome->trace.count / outcome->calls;
}

static bool spares_the_server(const struct outcome *outcome)
{
    return requests_each(outcome) <= 1.11;
}

static bool nearly_all_succeed(const struct outcome *outcome)
{
    return outcome->successes >= outcome->calls - 2;
}

static bool all_succeed(const struct outcome *outcome)
{
    return outcome->successes == outcome->calls;
}

static const struct trouble TROUBLES[] = {
    {"A dead server", be_dead, 1000, 10, 0, "at most 1.11 requests a call", spares_the_server},
    {"20% random failures", be_flaky, 600, 10, 0, "at most 2 calls fail", nearly_all_succeed},
    {"A 1.4 s outage", come_back, 40, 0, OUTAGE_MS, "all succeed", all_succeed},
    {"A limit of 20 a second", limit_rate, 60, 0, 0, "all succeed", all_succeed},
};

static struct step record_and_answer(const struct received *request, void *context)
{
    struct trial *trial = context;
    int64_t now_ms = clock_ms();
    if (request->index == 0)
        trial->began_ms = now_ms;
    bool *seen = &trial->seen[strtol(request->target + 1, NULL, 10)];
    struct arrival arrival = {now_ms - trial->began_ms, *seen};
    *seen = true;
    bytes_add(&trial->arrivals, &arrival, sizeof arrival);
    struct step step = trial->trouble->answer(trial, arrival.at_ms);
    if (!arrival.retry)
        trial->outcome.last_call_ms = arrival.at_ms;
    if (step.status < 400)
        trial->outcome.last_success_ms = arrival.at_ms;
    return step;
}

/* Starting processes takes long enough to break up a crowd. So each curl first reads its options
 * from a pipe, and all of them go when it closes. */
static int close_gate(void)
{
    unlink(rig_path("gate"));
    must_int(mkfifo(rig_path("gate"), 0600), 0);
    int gate = open(rig_path("gate"), O_RDWR | O_CLOEXEC);
    must(gate >= 0);
    return gate;
}

/* Latecomers find an empty file. */
static void open_gate(int gate)
{
    must_int(rename(rig_write_text("empty", ""), rig_path("gate")), 0);
    close(gate);
}

static int make_calls(const char *url, enum method method, int calls, int gap_ms)
{
    struct child **callers = lasting((size_t)calls * sizeof(struct child *));
    int gate = close_gate();
    if (gap_ms)
        open_gate(gate);
    int64_t began_ms = clock_ms();
    for (int call = 0; call < calls; call++) {
        int64_t early_ms = began_ms + call * gap_ms - clock_ms();
        if (early_ms > 0)
            nap_ms(early_ms);
        callers[call] =
            START_WITH(ARGV("curl", "-qsf", "-K", "gate", "--retry",
                            method == CURL_RETRY ? "4" : "0", text_of("%s/%d", url, call)),
                       .bare = method != PRELOAD, .limit_ms = LONG_LIMIT_MS);
    }
    if (!gap_ms) {
        nap_ms(GATHERING_MS);
        open_gate(gate);
    }
    int successes = 0;
    for (int call = 0; call < calls; call++)
        successes += child_wait(callers[call])->exit_code == 0;
    return successes;
}

static struct outcome try_method(const struct trouble *trouble, enum method method)
{
    /* A crowd is a crowd at any scale. */
    int calls = trouble->gap_ms ? (int)scaled(trouble->calls) : trouble->calls;
    struct trial *trial = lasting(sizeof *trial);
    *trial = (struct trial){trouble, .seen = lasting((size_t)calls), .dice = {1, 2, 3}};
    struct server *server =
        SERVE_WITH(.pick = record_and_answer, .context = trial, .unrecorded = true);
    const char *url =
        method == SIDECAR ? site_at(server->port, PROTOCOL_PLAIN).proxied_url : server->url;
    int successes = make_calls(url, method, calls, trouble->gap_ms);

    size_t requests = server_count(server);
    struct outcome outcome = trial->outcome;
    outcome.calls = calls;
    outcome.successes = successes;
    outcome.trace =
        (struct trace){METHOD_NAMES[method], (struct arrival *)trial->arrivals.data, requests};
    return outcome;
}

static int peak_burst(const struct trace *trace, bool retries_only)
{
    const struct arrival *arrivals = trace->arrivals;
    int peak = 0, inside = 0;
    for (size_t last = 0, first = 0; last < trace->count; last++) {
        inside += !retries_only || arrivals[last].retry;
        for (; arrivals[last].at_ms - arrivals[first].at_ms >= BURST_MS; first++)
            inside -= !retries_only || arrivals[first].retry;
        peak = inside > peak ? inside : peak;
    }
    return peak;
}

static void print_outcome(const struct trouble *trouble, enum method method,
                          const struct outcome *outcome)
{
    int64_t over_ms = trouble->over_ms ? trouble->over_ms : outcome->last_call_ms;
    double recovery_s = (double)(outcome->last_success_ms - over_ms) / 1000;
    printf("| %s | %s | %d of %d | %.3f | %d | %d | %s | %s |\n",
           method == NO_RETRIES ? trouble->title : "", METHOD_NAMES[method], outcome->successes,
           outcome->calls, requests_each(outcome), peak_burst(&outcome->trace, false),
           peak_burst(&outcome->trace, true),
           nearly_all_succeed(outcome) ? text_of("%.1f s", recovery_s > 0 ? recovery_s : 0) : "-",
           method == PRELOAD ? text_of("%s: %s", trouble->target, verdict(trouble->met(outcome)))
                             : "");
}

void bench_recovery(void)
{
    puts(
        "\n### Recovery\n\nOne `curl` process a call, with five attempts and default waits all "
        "round. Calls come at 100 a second\nin the first two cases, and all at once in the others. "
        "A peak is the most in any 100 ms. Recovery\nruns from the end of the outage, or else from "
        "the last call's start, to the last success; it is\nshown where at most 2 calls failed.");
    print_table_head(
        "Trouble | Retries by | Successes | Requests a call | Peak | Peak of retries | "
        "Recovery | Target");
    const int columns = METHOD_COUNT - CURL_RETRY;
    FILE *chart = chart_begin(build_path("bench/load.svg"), COUNT_OF(TROUBLES), columns);
    for (int row = 0; row < (int)COUNT_OF(TROUBLES); row++) {
        struct trace traces[METHOD_COUNT];
        for (enum method method = 0; method < METHOD_COUNT; method++) {
            struct outcome outcome = try_method(&TROUBLES[row], method);
            print_outcome(&TROUBLES[row], method, &outcome);
            traces[method] = outcome.trace;
        }
        chart_row(chart, row, TROUBLES[row].title, traces + CURL_RETRY, columns);
    }
    chart_end(chart);
    puts("\n![The server's load over time in each case](load.svg)");
}
