/* Usage: bench SCALE [PART...] */
#include "tests/bench/bench.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static double scale;

int64_t scaled(int64_t full)
{
    return (int64_t)ceil((double)full * scale);
}

static void print_machine(void)
{
    const char *script =
        "echo \"$(nproc) cores of $(lscpu | sed -n 's/^Model name: *//p'), Linux $(uname -r),\"\n"
        "echo \"$(curl -V | cut -d' ' -f4,5 | head -1), $(haproxy -v | cut -d' ' -f1,3 | head "
        "-1).\""
        "\necho \"The load average at the start was $(cut -d' ' -f1 /proc/loadavg).\"";
    printf("\nMeasured at scale %g on %s", scale,
           must_succeed(RUN_WITH(ARGV("sh", "-c", script), .bare = true))->out.data);
}

static const struct part {
    const char *name;
    void (*run)(void);
} PARTS[] = {
    {"latency", bench_latency},       {"instructions", bench_instructions},
    {"throughput", bench_throughput}, {"threads", bench_threads},
    {"memory", bench_memory},         {"startup", bench_startup},
    {"waiting", bench_waiting},       {"recovery", bench_recovery},
    {"resume", bench_resume},
};

static const struct part *part_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(PARTS); i++)
        if (strcmp(PARTS[i].name, name) == 0)
            return &PARTS[i];
    fprintf(stderr, "bench: no part is called '%s'. There are:", name);
    for (size_t i = 0; i < COUNT_OF(PARTS); i++)
        fprintf(stderr, " %s", PARTS[i].name);
    fputc('\n', stderr);
    exit(2);
}

static bool run_apart(void (*run)(void))
{
    pid_t child = fork();
    must(child >= 0);
    if (child == 0) {
        use_rules(0);
        run();
        exit(0);
    }
    int status;
    return waitpid(child, &status, 0) == child && status == 0;
}

int main(int argc, char **argv)
{
    scale = argc > 1 ? strtod(argv[1], NULL) : 0;
    if (!(scale > 0 && scale <= 100)) {
        fputs("bench: the scale must be above 0 and at most 100\n", stderr);
        return 2;
    }
    for (int i = 2; i < argc; i++)
        part_named(argv[i]);
    setvbuf(stdout, NULL, _IOLBF, 0);
    bool complete = run_apart(print_machine);
    for (int i = 2; i < argc; i++)
        complete &= run_apart(part_named(argv[i])->run);
    for (size_t i = 0; argc == 2 && i < COUNT_OF(PARTS); i++)
        complete &= run_apart(PARTS[i].run);
    return complete ? 0 : 1;
}
