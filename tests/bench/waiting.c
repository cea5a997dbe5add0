/* Many transfers that wait for their retry at once, on one multi handle. */
#include "tests/bench/bench.h"
#include "tests/support/server.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { FEW = 100, RUNS = 3 };

struct cost {
    double processor_us, heap_bytes;
};

static struct step fail_each_once(const struct received *request, void *context)
{
    if (strstr(request->target, "warm-up"))
        return STEP(.status = 200);
    bool *seen = (bool *)context + strtol(request->target + 1, NULL, 10);
    int status = *seen ? 200 : 503;
    *seen = true;
    return STEP(.status = status);
}

static struct cost cost_each(const char *style, int64_t count, bool bare)
{
    struct server *server =
        SERVE_WITH(.pick = fail_each_once, .context = lasting((size_t)count), .unrecorded = true);
    struct child *waiter = must_succeed(
        RUN_WITH(ARGV(build_path("bench/waiter"), style, server->url, text_of("%" PRId64, count)),
                 .bare = bare, .limit_ms = LONG_LIMIT_MS));
    char *text = waiter->out.data;
    struct cost cost;
    cost.processor_us = strtod(text, &text) / 1000 / (double)count;
    cost.heap_bytes = strtod(text, &text) / (double)count;
    if (!bare && strtol(text, NULL, 10) != count)
        fail("the first retries began before all %" PRId64 " transfers were waiting", count);
    return cost;
}

static void print_costs(const char *style, int64_t many, double bare_heap_bytes)
{
    struct samples few_us = {0}, many_us = {0}, heap_bytes = {0};
    for (int64_t run = scaled(RUNS); run > 0; run--) {
        samples_add(&few_us, cost_each(style, FEW, false).processor_us);
        struct cost cost = cost_each(style, many, false);
        samples_add(&many_us, cost.processor_us);
        samples_add(&heap_bytes, cost.heap_bytes - bare_heap_bytes);
    }
    double ratio = samples_median(&many_us) / samples_median(&few_us);
    double own_bytes = samples_median(&heap_bytes);
    printf("| %s | %.0f µs | %.0f µs | %.2f | at most 2: %s | %.0f bytes | under 2048: %s |\n",
           style, samples_median(&few_us), samples_median(&many_us), ratio, verdict(ratio <= 2),
           own_bytes, verdict(own_bytes < 2 * KIB));
}

void bench_waiting(void)
{
    use_one_core();
    /* With logging, the few would pay for a line each and the many be spared by the rate limit. */
    rig_config("[default]\nbudget = off\nbase_delay = 3s\njitter = none\nlog_level = err\n");
    int64_t many = scaled(10000);
    puts(
        "\n### Waiting transfers\n\nEach gets a 503, waits 3 s among all the others on one multi "
        "handle, and then succeeds. Time is the\nprocessor's, for each transfer and both attempts. "
        "Memory is the heap for each, beyond that of a bare\nhandle that got the same 503.");
    print_table_head(text_of(
        "Loop | Among %d | Among %" PRId64 " | Ratio | Target | Memory | Target", FEW, many));
    double bare_heap_bytes = cost_each("socket_action", many, true).heap_bytes;
    print_costs("multi", many, bare_heap_bytes);
    print_costs("socket_action", many, bare_heap_bytes);
}
