/* What can and cannot end a wait. */
#define CURL_DISABLE_DEPRECATION /* programs still use the older progress callback */
#include <signal.h>
#include <sys/time.h>

#include "tests/support/scenario.h"

/* libcurl calls often while it works, so this counts only calls that came after a pause. */
static int cancel_deep_in_the_wait(void)
{
    static int64_t last_ms;
    static int spaced_calls;
    spaced_calls += logged_count("retry") && clock_ms() - last_ms > 5;
    last_ms = clock_ms();
    return spaced_calls >= 3;
}

static int on_progress(void *context, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d)
{
    (void)a, (void)b, (void)c, (void)d;
    must_str(context, "the program's own");
    return cancel_deep_in_the_wait();
}

static int on_old_progress(void *context, double a, double b, double c, double d)
{
    (void)a, (void)b, (void)c, (void)d;
    return on_progress(context, 0, 0, 0, 0);
}

static void must_cancel(struct client *client, struct server *server)
{
    SET(client, NOPROGRESS, 0L);
    SET(client, XFERINFODATA, "the program's own");
    must_int(client_perform(client), CURLE_ABORTED_BY_CALLBACK);
    must_str(client->body.data, "");
    must_str(client->headers.data, "");
    must_int(server_count(server), 1);
    must_str(logged("abort", "reason"), "cancelled");

    SET(client, NOPROGRESS, 1L);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "ok");
}

TransferScenario(waits, the_progress_callback_can_cancel)
{
    struct server *server = SERVE(BUSY_FOR(20), OK_200);
    struct client *client = client_new(server->url);
    SET(client, XFERINFOFUNCTION, on_progress);
    must_cancel(client, server);
}

TransferScenario(waits, the_older_progress_callback_can_cancel)
{
    struct server *server = SERVE(BUSY_FOR(20), OK_200);
    struct client *client = client_new(server->url);
    SET(client, PROGRESSFUNCTION, on_old_progress);
    must_cancel(client, server);
}

static int always_cancel(void *unused, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d)
{
    (void)unused, (void)a, (void)b, (void)c, (void)d;
    return 1;
}

TransferScenario(waits, a_disabled_progress_callback_is_not_called)
{
    struct client *client = client_new(SERVE(BUSY_FOR(0.2), OK_200)->url);
    SET(client, XFERINFOFUNCTION, always_cancel);
    must_int(client_perform(client), CURLE_OK);
}

TransferScenario(waits, a_cancel_outside_a_wait_is_not_logged)
{
    struct client *client = client_new(SERVE(HANG)->url);
    SET(client, XFERINFOFUNCTION, always_cancel);
    SET(client, NOPROGRESS, 0L);
    must_int(client_perform(client), CURLE_ABORTED_BY_CALLBACK);
    must_str(logged_text(), "");
}

Scenario(waits, the_built_in_meter_still_shows)
{
    struct client *client = client_new(SERVE(BUSY_503, OK_200)->url);
    FILE *meter = fopen(rig_path("meter"), "we");
    SET(client, STDERR, meter);
    SET(client, NOPROGRESS, 0L);
    must_int(client_perform(client), CURLE_OK);
    fflush(meter);
    must_contain(rig_read("meter").data, "% Total");
}

static volatile sig_atomic_t alarms;

static void count_alarm(int number)
{
    (void)number;
    alarms++;
}

TransferScenario(waits, a_handled_signal_does_not_end_one)
{
    struct server *server = SERVE(BUSY_FOR(0.3), OK_200);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = count_alarm}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 20000}, {0, 20000}}, NULL);
    struct client *client = client_new(server->url);
    SET(client, NOSIGNAL, 1L);
    must_int(client_perform(client), CURLE_OK);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    must_str(client->body.data, "ok");
    must_at_least(server_gap_ms(server, 1), 300);
    must_at_least(alarms, 2);
}

Test(waits, a_fatal_signal_still_ends_the_program)
{
    struct child *curl = START_WITH(ARGV("curl", "-qs", SERVE(BUSY_FOR(20), OK_200)->url));
    wait_until(logged_count("retry"));
    must_int(child_stop(curl, SIGTERM)->exit_code, 128 + SIGTERM);
    must_str(curl->out.data, "");
}
