/* The command line as a whole, and `run` and `check`. */
#include <signal.h>

#include "tests/e2e/command.h"

Test(command_usage, version_and_help_go_to_standard_output)
{
    must_str(REDIAL("--version")->out.data, "redial " REDIAL_VERSION "\n");
    const char *names[] = {"run", "check", "explain", "doctor", "stats"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        must_contain(REDIAL("--help")->out.data, names[i]);
        struct child *help = REDIAL(names[i], "--help");
        must_int(help->exit_code, 0);
        must_contain(help->out.data, text_of("Usage: redial %s ", names[i]));
    }
}

Test(command_usage, the_manual_names_every_option_in_the_help)
{
    const char *manual = shell(text_of("cat '%s'", source_path("docs/command.md")));
    char *options = text_of("%s", shell(text_of("for name in run check explain doctor stats; do"
                                                "  '%s' $name --help; "
                                                "done | awk '/^  +-/ { print $1 }' | tr -d ,",
                                                build_path("redial"))));
    must_contain(options, "--reply-body");
    for (const char *option; (option = strsep(&options, "\n"));)
        must_contain(manual, option);
}

Test(command_usage, misuse_exits_with_2_and_points_to_help)
{
    const char *const misuses[][4] = {
        {NULL},
        {"frobnicate"},
        {"--nope"},
        {"run"},
        {"run", "-c"},
        {"run", "-c", "", "true"},
        {"run", "-x", "true"},
        {"check", "a", "b"},
        {"doctor"},
        {"doctor", "a", "b"},
        {"explain"},
        {"explain", "a", "b"},
    };
    for (size_t i = 0; i < COUNT_OF(misuses); i++) {
        struct child *done = REDIAL(misuses[i][0], misuses[i][1], misuses[i][2], misuses[i][3]);
        must_int(done->exit_code, 2);
        must_str(done->out.data, "");
        must_contain(done->err.data, "--help");
    }
}

Test(command_usage, a_full_disk_is_a_failure)
{
    must_str(shell(text_of("'%s' --version >/dev/full || echo $?", build_path("redial"))), "1\n");
}

Test(command_run, retries_a_real_curl)
{
    must_retry_through(build_path("redial"));
}

Test(command_run, finds_the_library_through_a_link_to_the_tool)
{
    shell(text_of("ln -s '%s' link", build_path("redial")));
    must_retry_through("./link");
}

#define RUN_UNDER(others, ...)                                                                     \
    RUN_WITH(ARGV(build_path("redial"), "run", __VA_ARGS__),                                       \
             ENV(text_of("LD_PRELOAD=%s %s", sanitizer_runtime(), others)))

Test(command_run, becomes_the_command)
{
    struct child *done = RUN_UNDER("", "sh", "-c", "echo $$; exit 7");
    must_int(done->exit_code, 7);
    must_str(done->out.data, text_of("%d\n", done->pid));
    must_int(RUN_UNDER("", "sh", "-c", "kill -TERM $$")->exit_code, 128 + SIGTERM);
    must_str(RUN_UNDER("", "echo", "--help", "-c")->out.data, "--help -c\n");
}

Test(command_run, exits_as_a_shell_does_when_it_cannot)
{
    must_int(REDIAL("run", "no-such-program")->exit_code, 127);
    must_int(REDIAL("run", rig_write_text("data", "text"))->exit_code, 126);
}

Test(command_run, keeps_other_libraries_and_one_redial)
{
    const char *library = build_path("libredial.so");
    shell(text_of("cp '%s' .", library));
    const char *list = RUN_UNDER("libm.so.6 ./libredial.so:libdl.so.2", build_path("redial"), "run",
                                 "printenv", "LD_PRELOAD")
                           ->out.data;
    must_contain(list, "libm.so.6:libdl.so.2:/");
    must_int(occurrences(list, "libredial.so"), 1);
}

Test(command_run, makes_the_config_absolute_but_keeps_its_links)
{
    shell("ln -s redial.ini current.ini");
    const char *seen = RUN_UNDER("", "-c", "current.ini", "printenv", "REDIAL_CONFIG")->out.data;
    must_str(seen, shell("echo \"$(pwd -P)/current.ini\""));
}

Test(command_run, warns_of_a_bad_config_and_goes_on)
{
    rig_config("[default]\nattempts = many\n");
    struct child *done = RUN_UNDER("", "echo", "ran");
    must_str(done->out.data, "ran\n");
    must_contain(done->err.data, "redial.ini:2: ");
    must_contain(done->err.data, "without retries");
}

Test(command_run, refuses_to_run_without_a_library_that_can_be_preloaded)
{
    const char *folders[] = {"a b", "a:b", "$LIB"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *tool = text_of("./%s/redial", folders[i]);
        shell(text_of("mkdir '%s'; cp '%s' '%s'", folders[i], build_path("redial"), tool));
        struct child *alone = RUN_WITH(ARGV(tool, "run", "true"), .bare = true);
        must_int(alone->exit_code, 125);
        must_contain(alone->err.data, "no libredial.so");

        shell(text_of("cp '%s' '%s'", build_path("libredial.so"), folders[i]));
        struct child *done = RUN_WITH(ARGV(tool, "run", "true"), .bare = true);
        must_int(done->exit_code, 125);
        must_contain(done->err.data, "LD_PRELOAD cannot hold");
    }
}

Test(command_check, accepts_a_good_file_named_or_not)
{
    must_str(REDIAL("check", "redial.ini")->out.data, "redial.ini: ok\n");
    struct child *done = REDIAL("check");
    must_int(done->exit_code, 0);
    must_contain(done->out.data, "/redial.ini: ok");
}

Test(command_check, names_every_fault)
{
    rig_config("[default]\natempts = 3\nmax_time = 30\n");
    struct child *done = REDIAL("check", "redial.ini");
    must_int(done->exit_code, 1);
    must_contain(done->err.data, "redial.ini:2: ");
    must_contain(done->err.data, "attempts");
    must_contain(done->err.data, "\nredial.ini:3: ");
}

Test(command_check, a_file_that_cannot_be_read_is_a_fault)
{
    shell("mkfifo pipe");
    const char *names[] = {"missing.ini", "state", "pipe"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct child *done = REDIAL("check", names[i]);
        must_int(done->exit_code, 1);
        must_contain(done->err.data, text_of("%s: ", names[i]));
    }
    must_contain(REDIAL("check", "a\033[2J\nb")->err.data, "a?[2J?b: ");
}
