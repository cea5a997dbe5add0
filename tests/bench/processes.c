/* Setting up the measured processes, and looking at them from outside. */
#include "tests/bench/bench.h"

#include "tests/support/events.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

void use_one_core(void)
{
    cpu_set_t cores;
    CPU_ZERO(&cores);
    size_t core = (size_t)sched_getcpu();
    CPU_SET(core, &cores);
    must_int(sched_setaffinity(0, sizeof cores, &cores), 0);
}

void use_rules(int count)
{
    char *text = NULL;
    size_t size;
    FILE *config = open_memstream(&text, &size);
    must(config);
    fputs("[default]\nattempts = 5\n", config);
    for (int i = 0; i < count; i++)
        fprintf(config, "[r%d]\nhost = *.service%d.example.com\nattempts = 2\n", i, i);
    must_int(fclose(config), 0);
    rig_config(text);
    free(text);
}

struct child *must_succeed(struct child *child)
{
    if (child->exit_code != 0)
        fail("%s ended with %d: %s", child->name, child->exit_code, child->err.data);
    return child;
}

void must_have_counted(int64_t calls)
{
    static int64_t before;
    const char *text =
        must_succeed(RUN_WITH(ARGV(build_path("redial"), "stats", "--json"), .bare = true))
            ->out.data;
    const char label[] = "\"calls\": ";
    int64_t total = 0;
    for (; (text = strstr(text, label)); text++)
        total += strtoll(text + strlen(label), NULL, 10);
    must_int(total - before, calls);
    must_int(logged_count("config_error") + logged_count("state_error"), 0);
    before = total;
}

struct child *start_redirected(const struct command *command, const char *in, const char *out)
{
    const char *argv[32] = {"sh", "-c", text_of("exec \"$@\" <%s >%s", in, out), "sh"};
    for (size_t i = 0; command->argv[i]; i++) {
        must(i + 5 < COUNT_OF(argv));
        argv[i + 4] = command->argv[i];
    }
    struct command redirected = *command;
    redirected.argv = argv;
    struct child *child = child_start(&redirected);
    child->name = command->argv[0];
    return child;
}

int64_t peak_memory_kib(const struct child *child)
{
    FILE *status = fopen(text_of("/proc/%d/status", child->pid), "re");
    if (!status)
        return 0;
    const char label[] = "VmHWM:";
    int64_t peak_kib = 0;
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strncmp(line, label, strlen(label)) == 0)
            peak_kib = strtoll(line + strlen(label), NULL, 10);
    fclose(status);
    return peak_kib;
}
