/* A running program follows its file. */
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tests/e2e/tries.h"

enum { PROMISED_MS = 2000, NEXT_LOOK_MS = 1100 };

static size_t tries(void)
{
    return tries_of("GET", "http://api.test/", BUSY_503);
}

static size_t tries_after(int pause_ms)
{
    nap_ms(pause_ms);
    return tries();
}

static const char *allowing(int attempts)
{
    return text_of("[default]\nbase_delay = 0\nbudget = off\nattempts = %d\n", attempts);
}

static void set_mtime(const char *path, time_t seconds)
{
    must_int(utimensat(AT_FDCWD, path, (struct timespec[]){{seconds, 0}, {seconds, 0}}, 0), 0);
}

Scenario(reload, an_edit_in_place_with_the_same_size_and_time)
{
    time_t then = time(NULL) - 5;
    set_mtime(rig_write_text("redial.ini", allowing(2)), then);
    must_int(tries(), 2);
    set_mtime(rig_write_text("redial.ini", allowing(3)), then);
    must_int(tries_after(PROMISED_MS), 3);
    must_str(logged("config_loaded", "file"), rig_path("redial.ini"));
}

Scenario(reload, a_config_maps_swap_of_links)
{
    for (int version = 2; version <= 3; version++) {
        must_int(mkdir(rig_path(text_of("v%d", version)), 0700), 0);
        rig_write_text(text_of("v%d/redial.ini", version), allowing(version));
    }
    must(symlink("v2", "data") == 0 && symlink("v3", "next") == 0);
    must(unlink("redial.ini") == 0 && symlink("data/redial.ini", "redial.ini") == 0);
    must_int(tries(), 2);
    must_int(rename("next", "data"), 0);
    must_int(tries_after(PROMISED_MS), 3);
}

Scenario(reload, the_same_text_again_is_no_news)
{
    must_int(tries(), 5);
    rig_config(FAST);
    must_int(tries_after(NEXT_LOOK_MS), 5);
    must_int(logged_count("config_loaded"), 0);
}

Scenario(reload, a_fresh_file_waits_for_the_next_look_but_a_future_one_does_not)
{
    must_int(tries(), 5);
    nap_ms(NEXT_LOOK_MS);
    int64_t written_ms = clock_ms();
    const char *path = rig_write_text("redial.ini", allowing(2));
    size_t at_once = tries();
    must(at_once == 5 || clock_ms() - written_ms > 450);
    must_int(tries_after(PROMISED_MS), 2);

    rig_write_text("redial.ini", allowing(3));
    set_mtime(path, time(NULL) + 3600);
    must_int(tries_after(NEXT_LOOK_MS), 3);
}

static void must_keep_the_policy_and_say_once(const char *cause)
{
    must_int(tries_after(NEXT_LOOK_MS), 5);
    must_int(tries_after(NEXT_LOOK_MS), 5);
    must_int(logged_count("config_error"), 1);
    must_contain(logged("config_error", "message"), cause);
    logged_forget();
}

Scenario(reload, a_bad_emptied_or_vanished_file_keeps_the_policy)
{
    must_int(tries(), 5);
    rig_config("[default]\nattempts = 2\nmax_time = 3\n");
    must_keep_the_policy_and_say_once("max_time");
    rig_config("\n");
    must_keep_the_policy_and_say_once("empty");
    must_int(unlink("redial.ini"), 0);
    must_keep_the_policy_and_say_once("No such file");
    must_int(mkfifo("redial.ini", 0600), 0);
    must_keep_the_policy_and_say_once("pipe");
    rig_config(allowing(2));
    must_int(tries_after(NEXT_LOOK_MS), 2);
}

Scenario(reload, a_file_that_was_bad_at_start_is_taken_once_mended, .config = "[default\n")
{
    must_int(tries(), 1);
    must_int(tries_after(NEXT_LOOK_MS), 1);
    must_str(logged("config_error", "line"), "1");
    rig_config(allowing(2));
    must_int(tries_after(NEXT_LOOK_MS), 2);
}

Scenario(reload, a_fault_goes_to_the_last_good_log, ENV("REDIAL_LOG"),
         .config = FAST "log = file:events.log\n")
{
    must_int(chdir("/"), 0);
    must_int(tries(), 5);
    rig_config(FAST "atempts = 1\n");
    must_int(tries_after(NEXT_LOOK_MS), 5);
    must_int(occurrences(rig_read("events.log").data, "event=config_error"), 1);
}

Test(reload, a_flood_of_faults_is_cut_short)
{
    const char *text = FAST;
    for (int i = 0; i < 200; i++)
        text = text_of("%snonsense\n", text);
    rig_config(text);
    RUN_WITH(ARGV("curl", "-qs", SERVE(OK_200)->url), ENV("REDIAL_LOG=file:events.log"));
    must_int(occurrences(rig_read("events.log").data, "event=config_error"), 21);
    must_contain(rig_read("events.log").data, "redial check");
}

/* Replaces the config at the first request, and answers the second one only after a look is due. */
static struct step edit_meanwhile(const struct received *request, void *text)
{
    if (request->index == 0)
        rig_config(text);
    struct step step = BUSY_503;
    step.delay_ms = request->index == 1 ? PROMISED_MS : 0;
    return step;
}

TransferScenario(reload, a_transfer_keeps_the_policy_it_began_with)
{
    struct server *server = SERVE_WITH(.pick = edit_meanwhile, .context = FAST "attempts = 1\n");
    struct client *client = client_new(server->url);
    must_int(requests_made(client, server), 5);
    must_int(requests_made(client, server), 1);
}

TransferScenario(reload, the_kill_switch_stops_a_transfer_under_way)
{
    struct server *server = SERVE_WITH(.pick = edit_meanwhile, .context = FAST "enabled = no\n");
    struct client *client = client_new(server->url);
    must_int(requests_made(client, server), 2);
    must_str(client->body.data, "busy");
}

static atomic_bool stopping;

static void *keep_fetching(void *unused)
{
    struct server *server = SERVE_WITH(STEPS(BUSY_503), .unrecorded = true);
    struct client *client = client_new(server->url);
    for (; !stopping; nap_ms(5)) {
        must_between(requests_made(client, server), 2, 4);
        must_str(client->body.data, "busy");
    }
    return unused;
}

Scenario(reload, threads_load_and_reload_together_and_log_it_once,
         ENV("REDIAL_LOG=file:events.log"))
{
    rig_config(allowing(2));
    must_int(curl_global_init(CURL_GLOBAL_ALL), CURLE_OK);
    pthread_t threads[8];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        must_int(pthread_create(&threads[i], NULL, keep_fetching, NULL), 0);
    must_int(tries(), 2);
    for (int attempts = 3; attempts <= 4; attempts++) {
        rig_config(allowing(attempts));
        must_int(tries_after(PROMISED_MS), attempts);
    }
    stopping = true;
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    must_int(occurrences(rig_read("events.log").data, "event=config_loaded"), 2);
}

Scenario(reload, a_forked_child_follows_the_file)
{
    struct server *server = SERVE(BUSY_503);
    struct client *client = client_new(server->url);
    SET(client, FORBID_REUSE, 1L);
    must_int(requests_made(client, server), 5);
    rig_config(allowing(2));
    pid_t child = fork();
    if (child == 0) {
        nap_ms(NEXT_LOOK_MS);
        _exit((int)curl_easy_perform(client->easy));
    }
    int status;
    must(waitpid(child, &status, 0) == child && status == 0);
    must_int(server_count(server), 5 + 2);
}
