/* Separate processes on one state folder, and what `redial stats` makes of it. */
#include "shim/state/file.h"
#include "tests/support/scenario.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIXED_BUDGET(tokens) FAST "jitter = none\nbudget_refill = 0\nbudget = " #tokens "\n"
#define STATS(...) RUN_WITH(ARGV(build_path("redial"), "stats", __VA_ARGS__), .bare = true)

static const char *series(const char *metric, const struct server *server, const char *mode,
                          const char *rest)
{
    return text_of("\nredial_%s{origin=\"%s\",mode=\"%s\"%s\n", metric, server->url, mode, rest);
}

static void must_satisfy_promtool(struct bytes metrics)
{
    struct child *check =
        RUN_WITH(ARGV("promtool", "check", "metrics"), .bare = true, .input = metrics);
    must_str(check->err.data, "");
    must_int(check->exit_code, 0);
}

Test(fleet, processes_share_a_budget_unless_state_is_off)
{
    rig_config(FIXED_BUDGET(3));
    struct server *server = SERVE(BUSY_503);
    for (int i = 0; i < 3; i++)
        must_str(RUN_CURL(server->url)->out.data, "busy");
    must_int(server_count(server), 3 + 3);
    must_str(logged("abort", "reason"), "budget,budget,budget");
    RUN_WITH(ARGV("curl", "-qs", server->url), ENV("REDIAL_STATE=off"));
    must_int(server_count(server), 6 + 4);
}

Test(fleet, the_bound_holds_while_32_processes_are_killed_at_random)
{
    enum { AT_ONCE = 32, KILLS = 32, CALLS_EACH = 10, TOKENS = 150 };
    rig_config(FIXED_BUDGET(150) "attempts = 3\nlog_level = err\n");
    struct server *server = SERVE(BUSY_503);
    struct child *crowd[AT_ONCE] = {0};
    srand48(1);
    for (int number = 0; number < AT_ONCE + KILLS; number++) {
        struct child **place = &crowd[number < AT_ONCE ? number : lrand48() % AT_ONCE];
        if (*place)
            child_stop(*place, SIGKILL);
        *place = START_WITH(ARGV("curl", "-qs", text_of("%s/%d[0-9]", server->url, number)));
    }
    for (size_t i = 0; i < AT_ONCE; i++)
        must_int(child_wait(crowd[i])->exit_code, 0);

    bool seen[(AT_ONCE + KILLS) * CALLS_EACH] = {0};
    int retries = 0;
    for (size_t i = 0; i < server_count(server); i++) {
        long call = strtol(server_request(server, i)->target + 1, NULL, 10);
        retries += seen[call];
        seen[call] = true;
    }
    must_between(retries, TOKENS - KILLS, TOKENS);
    must_int(logged_count("state_error"), 0);
}

Test(fleet, an_unusable_folder_is_reported_once_and_retries_go_on)
{
    struct server *server = SERVE(BUSY_503, OK_200, BUSY_503, OK_200);
    const char *folder = rig_path("redial.ini/below");
    struct child *curl = RUN_WITH(ARGV("curl", "-qs", server->url, server->url),
                                  ENV(text_of("REDIAL_STATE=%s", folder)));
    must_str(curl->out.data, "okok");
    must_str(logged("state_error", "file"), folder);
}

TransferScenario(fleet, a_running_program_survives_damage_to_the_file, .config = FIXED_BUDGET(1))
{
    const char *name = "state/" STATE_FILE_NAME;
    struct server *server = SERVE(BUSY_503);
    struct client *client = client_new(server->url);
    for (size_t round = 1; round <= 3; round++) {
        must_int(client_perform(client), CURLE_OK);
        must_int(server_count(server), 2 * round);
        if (round == 1)
            must_int(unlink(rig_path(name)), 0);
        if (round == 2) {
            must_int(truncate(rig_path(name), 0), 0);
            nap_ms(1100);
        }
    }
    must_int(logged_count("state_error"), 0);
}

/* Three calls: a recovery, a success, and an abort after one retry. */
static struct server *make_history(void)
{
    rig_config(FIXED_BUDGET(10) "attempts = 2\n");
    struct server *server = SERVE(BUSY_503, OK_200, OK_200, BUSY_503);
    for (int i = 0; i < 3; i++)
        RUN_CURL(server->url);
    return server;
}

Test(stats, prints_a_table)
{
    struct server *server = make_history();
    must_str(STATS(NULL)->out.data,
             text_of("%-*s  MODE         CALLS  RETRIES  RECOVERED     WAITED   TOKENS  ABORTS\n"
                     "%s  enforce          3        2          1      0.02s        9  attempts=1\n",
                     (int)strlen(server->url), "ORIGIN", server->url));
}

Test(stats, prints_json)
{
    struct server *server = make_history();
    const char *script = "$o = json_decode(stream_get_contents(STDIN))->origins[0];"
                         "echo \"$o->origin $o->mode $o->calls $o->retries $o->recovered \","
                         "\"{$o->aborts->attempts} $o->wait_seconds $o->budget_tokens\";";
    struct child *php =
        RUN_WITH(ARGV("php", "-r", script), .bare = true, .input = STATS("--json")->out);
    must_str(php->out.data, text_of("%s enforce 3 2 1 1 0.02 9", server->url));
}

Test(stats, prints_one_series_for_each_origin_and_mode)
{
    struct server *server = make_history();
    rig_config(FIXED_BUDGET(2));
    RUN_CURL(server->url);
    rig_config(FAST "mode = observe\nbudget = off\n");
    RUN_CURL(server->url);

    struct bytes metrics = STATS("--prometheus")->out;
    must_satisfy_promtool(metrics);
    must_int(occurrences(metrics.data, "\nredial_calls_total{"), 2);
    must_contain(metrics.data, series("calls_total", server, "enforce", "} 4"));
    must_contain(metrics.data, series("calls_total", server, "observe", "} 1"));
    must_contain(metrics.data, series("retries_total", server, "enforce", "} 4"));
    must_contain(metrics.data, series("wait_seconds_total", server, "enforce", "} 0.05"));
    must_contain(metrics.data, series("aborts_total", server, "enforce", ",reason=\"budget\"} 1"));
    must_contain(metrics.data, series("budget_tokens", server, "enforce", "} 0"));
    must_int(occurrences(metrics.data, "\nredial_budget_tokens{"), 1);
}

Test(stats, finds_the_folder_in_a_config_or_by_name)
{
    struct server *server = make_history();
    const char *config =
        rig_write_text("other.ini", text_of("[default]\nstate = %s\n", rig_path("state")));
    struct child *stats =
        RUN_WITH(ARGV(build_path("redial"), "stats", "-c", config), ENV("REDIAL_STATE"));
    must_contain(stats->out.data, server->url);

    RUN_WITH(ARGV("curl", "-qs", server->url), ENV("REDIAL_STATE=second"));
    if (geteuid() == 0)
        must_int(RUN("chown", "-R", "65534", "second")->exit_code, 0);
    stats = STATS("--prometheus", "--state", "state", "typo", "second");
    must_contain(stats->out.data, series("calls_total", server, "enforce", "} 4"));
    must_contain(stats->err.data, "typo");
    must_int(stats->exit_code, 1);
}

Test(stats, needs_no_config_if_the_variable_names_the_folder)
{
    const struct server *server = SERVE(OK_200);
    RUN_CURL(server->url);
    rig_write_text("redial.ini", "[default\n");
    struct child *stats = STATS(NULL);
    must_contain(stats->out.data, server->url);
    must_int(stats->exit_code, 0);
}

Test(stats, creates_and_repairs_nothing)
{
    const char *name = "state/" STATE_FILE_NAME;
    struct child *stats = STATS("--json");
    must_str(stats->out.data, "{\"origins\": []}\n");
    must_int(stats->exit_code, 0);
    must_int(access(rig_path(name), F_OK), -1);

    must_int(chmod(rig_write_text(name, "junk"), 0600), 0);
    stats = STATS(NULL);
    must_contain(stats->err.data, "damaged");
    must_int(stats->exit_code, 1);
    must_str(rig_read(name).data, "junk");
}

Test(stats, explains_what_it_cannot_do)
{
    must_int(STATS("--json", "--prometheus")->exit_code, 2);
    must_int(STATS("stray")->exit_code, 2);
    struct child *stats = RUN_WITH(ARGV(build_path("redial"), "stats"), ENV("REDIAL_STATE=off"));
    must_contain(stats->err.data, "state is off");
    must_int(stats->exit_code, 1);
}
