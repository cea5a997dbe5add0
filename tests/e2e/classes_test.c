/* Classes, ceilings and waits, as the server sees them. */
#include <time.h>

#include "tests/support/scenario.h"

#define INSTANT "[default]\nbase_delay = 1ms\n"

static struct server *fetched(struct server *server)
{
    client_perform(client_new(server->url));
    return server;
}

Scenario(classes, each_status_gets_its_attempts, .config = INSTANT)
{
    static const struct {
        int status, attempts;
        const char *class;
    } cases[] = {
        {502, 5, "transient"},  {503, 5, "transient"},  {521, 5, "transient"},
        {429, 5, "throttled"},  {529, 5, "throttled"},  {408, 2, "timeout"},
        {504, 2, "timeout"},    {425, 2, "ambiguous"},  {500, 2, "ambiguous"},
        {599, 2, "ambiguous"},  {400, 1, "persistent"}, {401, 1, "persistent"},
        {404, 1, "persistent"}, {501, 1, "persistent"}, {304, 1, ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        logged_forget();
        must_int(server_count(fetched(SERVE(STEP(.status = cases[i].status)))), cases[i].attempts);
        must_str(logged("abort", "class"), cases[i].class);
    }
}

TransferScenario(classes, transport_failures_are_retried)
{
    struct client *client = client_new(SERVE(RESET, DROP, OK_200)->url);
    must_int(client_perform(client), CURLE_OK);
    must_str(logged("retry", "code"), "56,52");
}

TransferScenario(classes, a_server_that_starts_late_is_reached,
                 .config = "[default]\nbase_delay = 20ms\nattempts = 12\n")
{
    struct client *client = client_new(SERVE_WITH(STEPS(OK_200), .listen_after_ms = 300)->url);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "ok");
}

TransferScenario(classes, a_timeout_is_tried_twice)
{
    struct client *client = client_new(SERVE(HANG)->url);
    SET(client, TIMEOUT_MS, 150L);
    must_int(client_perform(client), CURLE_OPERATION_TIMEDOUT);
    must_str(logged("retry", "class"), "timeout");
    must_str(logged("abort", "attempts"), "2");
}

Scenario(classes, a_reply_that_is_not_http_is_not_retried)
{
    must_int(server_count(fetched(SERVE(STEP(.raw = "SSH-2.0\r\n\r\n", .fault = FAULT_CLOSE)))), 1);
}

Scenario(classes, the_server_can_say_whether_to_retry)
{
    struct step stop = {.status = 503, .headers = "x-should-retry: false\r\n"};
    struct step again = {.status = 400, .headers = "Stripe-Should-Retry: true\r\n"};
    struct step denied = {.status = 403, .headers = "x-should-retry: true\r\n"};
    must_int(server_count(fetched(SERVE(stop, OK_200))), 1);
    must_int(server_count(fetched(SERVE(again, OK_200))), 2);
    must_int(server_count(fetched(SERVE(denied, OK_200))), 1);
}

Scenario(classes, other_protocols_pass_through)
{
    int port = reserve_port();
    must_int(client_perform(client_new(text_of("smtp://127.0.0.1:%d", port))),
             CURLE_COULDNT_CONNECT);
    struct client *client = client_new(text_of("http://127.0.0.1:%d", port));
    SET(client, CONNECT_ONLY, 1L);
    must_int(client_perform(client), CURLE_COULDNT_CONNECT);
    client = client_new(text_of("file://%s", rig_write_text("local", "text")));
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "text");
    must_str(logged_text(), "");
}

TransferScenario(ceilings, the_backoff_doubles_up_to_its_cap,
                 .config = "[default]\nbase_delay = 20ms\nmax_delay = 70ms\njitter = none\n")
{
    struct server *server = fetched(SERVE(BUSY_503));
    must_str(logged("retry", "delay_ms"), "20,40,70,70");
    must_at_least(server_gap_ms(server, 2), 39);
    must_at_least(server_gap_ms(server, 4), 69);
}

TransferScenario(ceilings, a_zero_delay_retries_at_once, .config = "[default]\nbase_delay = 0\n")
{
    must_int(server_count(fetched(SERVE(BUSY_503, RESET, BUSY_503, OK_200))), 4);
}

TransferScenario(ceilings, the_servers_wait_outranks_the_cap, .config = FAST "max_delay = 20ms\n")
{
    struct step slow_down = {.status = 429, .headers = "Retry-After: 0.25\r\n"};
    must_at_least(server_gap_ms(fetched(SERVE(slow_down, OK_200)), 1), 250);
}

Scenario(ceilings, the_servers_wait_holds_under_fail_on_error)
{
    need_libcurl(7, 76);
    struct server *server =
        SERVE(STEP(.status = 429, .headers = "retry-after-ms: 200\r\n"), OK_200);
    struct client *client = client_new(server->url);
    SET(client, FAILONERROR, 1L);
    must_int(client_perform(client), CURLE_OK);
    must_at_least(server_gap_ms(server, 1), 200);
}

Scenario(ceilings, a_redirects_wait_is_not_the_failures)
{
    struct step redirect = {.status = 302, .headers = "Location: /b\r\nRetry-After: 3600\r\n"};
    struct client *client = client_new(SERVE(redirect, BUSY_503, OK_200)->url);
    SET(client, FOLLOWLOCATION, 1L);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "ok");
}

Scenario(ceilings, a_wait_past_the_deadline_is_not_begun)
{
    char date[64];
    time_t tomorrow = time(NULL) + 86400;
    strftime(date, sizeof date, "%a, %d %b %Y %T GMT", gmtime(&tomorrow));
    const char *waits[] = {"3600", date};
    for (size_t i = 0; i < COUNT_OF(waits); i++) {
        struct step step = {.status = 429, .headers = text_of("Retry-After: %s\r\n", waits[i])};
        must_int(server_count(fetched(SERVE(step))), 1);
    }
    must_str(logged("abort", "reason"), "deadline,deadline");
}

Scenario(ceilings, the_programs_timeout_shortens_the_deadline)
{
    struct client *client =
        client_new(SERVE(STEP(.status = 503, .headers = "Retry-After: 9\r\n"))->url);
    SET(client, TIMEOUT, 5L);
    must_int(client_perform(client), CURLE_OK);
    must_str(logged("abort", "reason"), "deadline");
    must_int(logged_count("retry"), 0);
}

TransferScenario(ceilings, an_empty_budget_stops_only_retries,
                 .config = INSTANT "budget = 6\nbudget_refill = 0\n")
{
    struct server *dead = SERVE(BUSY_503);
    for (int call = 0; call < 3; call++)
        fetched(dead);
    must_int(server_count(dead), 3 + 6);
    must_str(logged("abort", "reason"), "attempts,budget,budget");
    must_int(server_count(fetched(SERVE(BUSY_503, OK_200))), 2);
}
