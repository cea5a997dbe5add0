#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "shim/process/process.h"
#include "tests/support/check.h"
#include "tests/support/rig.h"
#include "tests/support/run.h"

#define FACTS build_path("tests/programs/process_facts")
#define FACTS_WITH(...) RUN_WITH(ARGV(FACTS), ENV(__VA_ARGS__), .bare = true)->out.data
#define OUTPUT_OF(...) RUN_WITH(ARGV(__VA_ARGS__), .bare = true)->out.data

Test(process, variables_outlive_the_environment)
{
    must_contain(FACTS_WITH("REDIAL_CONFIG=/a.ini", "REDIAL_LOG=stderr", "REDIAL_STATE=Off",
                            "REDIAL_MODE=observe", "REDIAL_ROLLOUT_ID=web-1"),
                 "[/a.ini][stderr][Off][observe][web-1]");
    must_contain(FACTS_WITH("REDIAL_CONFIG=", "REDIAL_LOG", "REDIAL_STATE"),
                 "[unset][unset][unset][unset][unset]");
}

Test(process, relative_paths_outlive_a_change_of_directory)
{
    char folder[PATH_MAX];
    must(realpath(rig_path("."), folder));
    must_contain(FACTS_WITH("REDIAL_CONFIG=a.ini", "REDIAL_LOG=File:out", "REDIAL_STATE=../s"),
                 text_of("[%s/a.ini][File:%s/out][%s/../s]", folder, folder, folder));
    must_contain(FACTS_WITH("REDIAL_LOG=syslog:s"), text_of("[syslog:%s/s]", folder));
    must_contain(FACTS_WITH("REDIAL_STATE=none"), "[none]");
    must_contain(FACTS_WITH("REDIAL_STATE=Yes"), "[Yes]");
    must_contain(FACTS_WITH("REDIAL_LOG=file:"), "[file:]");
    must_contain(FACTS_WITH("REDIAL_LOG=udp:host"), "[udp:host]");
}

Test(process, an_overlong_path_stays_too_long_and_spares_the_others)
{
    const char *out = FACTS_WITH(text_of("REDIAL_CONFIG=%050000d", 0), "REDIAL_LOG=stderr");
    must_contain(out, "0][stderr]");
    must_between(strchr(out, ']') - strchr(out, '['), PATH_MAX + 1, PATH_MAX + 100);
}

Test(process, an_earlier_constructor_gets_the_variables)
{
    must_contain(FACTS_WITH("ASK_EARLY=1", "REDIAL_CONFIG=/a.ini"), "early=/a.ini");
}

Test(process, a_privileged_process_ignores_the_variables)
{
    struct child *child = RUN_WITH(ARGV(FACTS, "setgid"), .bare = true);
    if (child->exit_code == 77)
        cr_skip_test("only root can take on another group");
    must_contain(child->out.data, "[unset][unset][unset][unset][unset]");
}

Test(process, the_name_is_that_of_the_file_as_it_was_started)
{
    must_contain(OUTPUT_OF("bash", "-c", "exec -a disguise \"$0\"", FACTS), "name=process_facts\n");
    must_contain(OUTPUT_OF(FACTS, "restart"), "name=process_facts\n");

    must_int(symlink(FACTS, rig_path("a-link-with-a-long-name")), 0);
    must_contain(OUTPUT_OF(rig_path("a-link-with-a-long-name")), "name=a-link-with-a-long-name\n");

    const char *script = rig_write_text("backup.py", "#!./a-link-with-a-long-name\n");
    must_int(chmod(script, 0700), 0);
    must_contain(OUTPUT_OF(script), "name=backup.py\n");
}

Test(process, a_replaced_or_closed_standard_error_is_noticed)
{
    int original = dup(STDERR_FILENO);
    int other = open(rig_write_text("data", ""), O_WRONLY);
    dup2(other, STDERR_FILENO);
    bool while_replaced = process_stderr_is_original();
    close(STDERR_FILENO);
    errno = EDOM;
    bool while_closed = process_stderr_is_original();
    int errno_after = errno;
    dup2(original, STDERR_FILENO);
    must(!while_replaced && !while_closed && process_stderr_is_original());
    must_int(errno_after, EDOM);
}

Test(process, jitter_covers_its_range_evenly)
{
    int hits[8] = {0};
    for (int i = 0; i < 8000; i++)
        hits[random_jitter() >> 29]++;
    for (size_t i = 0; i < COUNT_OF(hits); i++)
        must_between(hits[i], 750, 1250);
}

Test(process, random_bytes_differ_each_time)
{
    char first[16] = {0};
    char second[16] = {0};
    must(random_bytes(first, sizeof first) && random_bytes(second, sizeof second));
    must(memcmp(first, second, sizeof first) != 0);
}

Test(process, the_clocks_count_milliseconds)
{
    must_between(clock_epoch_ms() / 1000 - time(NULL), -5, 5);
    int64_t before_ms = clock_monotonic_ms();
    usleep(20000);
    must_between(clock_monotonic_ms() - before_ms, 20, 10000);
}
