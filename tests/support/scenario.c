#include "tests/support/scenario.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Not 0, so that a body which exits half-way does not pass. */
enum { EXIT_PLAYED = 76, EXIT_SKIPPED = 77 };
static const char play_flag[] = "--play-scenario";

struct offer {
    const char *name;
    void (*body)(void);
    const struct offer *next;
};

static const struct offer *offers;
static bool playing;

void scenario_offer(const char *name, void (*body)(void))
{
    struct offer *offer = lasting(sizeof *offer);
    *offer = (struct offer){name, body, offers};
    offers = offer;
}

void skip_test(const char *reason)
{
    if (!playing)
        cr_skip_test("%s", reason);
    fputs(reason, stderr);
    exit(EXIT_SKIPPED);
}

void need_libcurl(unsigned major, unsigned minor)
{
    if (!libcurl_at_least(major, minor))
        skip_test(text_of("needs libcurl %u.%u", major, minor));
}

void need_http2(void)
{
    if (!(curl_version_info(CURLVERSION_FIRST)->features & CURL_VERSION_HTTP2))
        skip_test("needs a libcurl with HTTP/2");
}

void skip_under_sanitizer(const char *reason)
{
    if (*sanitizer_runtime())
        skip_test(reason);
}

void scenario_run(const struct scenario *scenario)
{
    char self[PATH_MAX];
    must(realpath("/proc/self/exe", self));
    if (scenario->config)
        rig_config(scenario->config);
    const struct child *child = RUN_WITH(
        ARGV(self, play_flag, scenario->name, text_of("%d", scenario->driver), rig_path("")),
        .env = scenario->env, .bare = scenario->bare, .limit_ms = scenario->limit_ms);
    if (child->exit_code == EXIT_SKIPPED)
        skip_test(child->err.data);
    bool quiet = scenario->uses_stderr || child->err.size == 0;
    cr_assert(child->exit_code == EXIT_PLAYED && quiet, "%s ended with %d\n%.8000s", scenario->name,
              child->exit_code, child->err.data);
}

static void report_with_log(const char *message)
{
    fprintf(stderr, "%s\n%.2000s", message, logged_text());
    exit(1);
}

static int play(const char *name, const char *driver, const char *folder)
{
    const struct offer *offer = offers;
    while (offer && strcmp(offer->name, name) != 0)
        offer = offer->next;
    must(offer);
    playing = true;
    current_driver = (enum driver)strtol(driver, NULL, 10);
    if (current_driver == DRIVER_POLL)
        need_libcurl(7, 66);
    rig_join(folder);
    check_report_to(report_with_log);
    offer->body();
    return EXIT_PLAYED;
}

void scenario_play_if_asked(int argc, char **argv)
{
    if (argc == 5 && strcmp(argv[1], play_flag) == 0)
        exit(play(argv[2], argv[3], argv[4]));
}
