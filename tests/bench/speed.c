/* What a transfer that succeeds costs in time, instructions and memory. */
#include "tests/bench/race.h"
#include "tests/support/server.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static struct workload download(const char *style, enum protocol protocol, int64_t bytes)
{
    return (struct workload){LANGUAGE_C, style, nginx_site(protocol), nginx_file(bytes), bytes};
}

static void print_latencies(const char *size_name, int64_t bytes, int transfers_per_turn)
{
    static const struct {
        const char *name;
        enum language language;
        const char *style;
    } clients[] = {
        {"C", LANGUAGE_C, "easy"},
        {"C", LANGUAGE_C, "multi"},
        {"C", LANGUAGE_C, "socket_action"},
        {"PHP", LANGUAGE_PHP, "easy"},
        {"PHP", LANGUAGE_PHP, "multi"},
        {"pycurl", LANGUAGE_PYTHON, "easy"},
        {"pycurl", LANGUAGE_PYTHON, "multi"},
    };
    print_table_head(text_of(
        "%s GET | Protocol | Bare | Noise | redial adds | HAProxy adds | Target", size_name));
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        for (enum protocol protocol = 0; protocol < PROTOCOL_COUNT; protocol++) {
            struct workload workload = download(clients[i].style, protocol, bytes);
            workload.language = clients[i].language;
            struct race_result result = race(&workload, transfers_per_turn, 80);
            const double *added_us = result.added_us;
            printf("| %s, %s | %s | %.1f | %+.1f | %+.1f | %+.1f | %.1f: %s |\n", clients[i].name,
                   workload.style, workload.site.name, result.bare_us, added_us[BARE_AGAIN],
                   added_us[REDIAL], added_us[HAPROXY], added_us[HAPROXY] / 10,
                   verdict(added_us[REDIAL] <= added_us[HAPROXY] / 10));
        }
    }
}

void bench_latency(void)
{
    use_one_core();
    puts("\n### Latency\n\nMicroseconds for each request on a kept-alive connection. The target is "
         "to add at most a tenth\nof what HAProxy adds.");
    print_latencies("1 kB", SMALL_BYTES, 50);
    print_latencies("256 KiB", 256 * KIB, 8);
}

static const char RATE_COLUMNS[] = "Work | Protocol | Bare | Noise | redial | HAProxy | Target";

static void print_rate(const char *name, const struct workload *workload, int transfers_per_turn,
                       int rounds, double target)
{
    struct race_result result = race(workload, transfers_per_turn, rounds);
    const double *rate = result.relative_rate;
    const char *bare = workload->bytes == SMALL_BYTES
                           ? text_of("%.0f/s", 1e6 / result.bare_us)
                           : text_of("%.0f MB/s", (double)workload->bytes / result.bare_us);
    printf("| %s | %s | %s | %.3f | %.3f | %.3f | %.2f: %s |\n", name, workload->site.name, bare,
           rate[BARE_AGAIN], rate[REDIAL], rate[HAPROXY], target, verdict(rate[REDIAL] >= target));
}

static void print_upload_rates(void)
{
    struct server *sink = SERVE_WITH(STEPS(STEP(.status = 204)), .unrecorded = true);
    struct workload upload = {LANGUAGE_C, "upload", site_at(sink->port, PROTOCOL_PLAIN), "/", MIB};
    print_rate("1 MiB upload from a callback", &upload, 16, 96, 0.95);
    upload.bytes = 128 * MIB;
    print_rate("128 MiB upload from a callback", &upload, 1, 48, 0.95);
}

void bench_throughput(void)
{
    puts("\n### Throughput\n\nRates as a share of bare libcurl's.");
    print_table_head(RATE_COLUMNS);
    use_one_core();
    struct workload workload = download("new_handle", PROTOCOL_PLAIN, SMALL_BYTES);
    print_rate("A new handle for each request", &workload, 20, 192, 0.97);
    for (enum protocol protocol = 0; protocol < PROTOCOL_COUNT; protocol++) {
        workload = download("easy", protocol, 32 * MIB);
        print_rate("32 MiB download", &workload, 1, 48, 0.98);
    }
    print_upload_rates();
}

void bench_threads(void)
{
    puts("\n### Threads\n\nRates as a share of bare libcurl's, on all cores.");
    print_table_head(RATE_COLUMNS);
    struct workload workload = download("threads", PROTOCOL_PLAIN, SMALL_BYTES);
    print_rate("16 threads on one origin", &workload, 16 * 40, 192, 0.97);
}

static double count_instructions(const char *style, int transfers, bool bare)
{
    const char *url = text_of("%s%s", nginx_site(PROTOCOL_PLAIN).url, nginx_file(SMALL_BYTES));
    char *order = text_of("%d\n", transfers);
    /* Without the tunable, the heap's chance layout moves a count by 1%. */
    struct child *run = must_succeed(
        RUN_WITH(ARGV("valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null",
                      build_path("bench/worker"), style, url, "0", text_of("%d", SMALL_BYTES)),
                 ENV("GLIBC_TUNABLES=glibc.malloc.tcache_count=1000"), .bare = bare,
                 .input = {order, strlen(order)}, .limit_ms = LONG_LIMIT_MS));
    must_have_counted(bare ? 0 : transfers);
    const char label[] = "Collected : ";
    must_contain(run->err.data, label);
    return strtod(strstr(run->err.data, label) + strlen(label), NULL);
}

/* The growth from a short run to a longer one, so that start-up drops out. */
static double instructions_each(const char *style, bool bare)
{
    int more = (int)scaled(1000);
    return (count_instructions(style, 100 + more, bare) - count_instructions(style, 100, bare)) /
           more;
}

static void print_instructions(const char *style, int rules, double target_percent)
{
    use_rules(rules);
    double bare = instructions_each(style, true);
    double added = instructions_each(style, false) - bare;
    double percent = 100 * added / bare;
    printf("| %s | %d | %.0f | %+.0f | %+.2f%% | under %g%%: %s |\n", style, rules, bare, added,
           percent, target_percent, verdict(percent < target_percent));
}

void bench_instructions(void)
{
    use_one_core();
    puts("\n### Instructions\n\nFor each 1 kB keep-alive GET from C, as callgrind counts them.");
    print_table_head("Interface | Rules | Bare | redial adds | Share | Target");
    print_instructions("easy", 0, 2);
    print_instructions("multi", 0, 2);
    print_instructions("socket_action", 0, 2);
    print_instructions("easy", 1000, 4);
}

static double download_peak_kib(const struct workload *workload, enum contender contender)
{
    struct worker worker = worker_start(workload, contender);
    worker_run(&worker, 1);
    double peak_kib = (double)peak_memory_kib(worker.child);
    worker_stop(&worker);
    return peak_kib;
}

void bench_memory(void)
{
    enum { RUNS = 5 };
    puts("\n### Memory\n\nThe process's peak resident memory, in KiB.");
    print_table_head("Work | Bare | redial adds | Target");
    struct workload workload = download("easy", PROTOCOL_PLAIN, scaled(1024) * MIB);
    struct samples bare = {0}, redial = {0};
    for (int run = 0; run < RUNS; run++) {
        samples_add(&bare, download_peak_kib(&workload, BARE));
        samples_add(&redial, download_peak_kib(&workload, REDIAL));
    }
    must_have_counted(RUNS);
    double added_kib = samples_median(&redial) - samples_median(&bare);
    printf("| %" PRId64 " MiB download | %.0f | %+.0f | under 1024: %s |\n", workload.bytes / MIB,
           samples_median(&bare), added_kib, verdict(added_kib < 1024));
}
