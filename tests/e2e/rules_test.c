/* Which rule a transfer gets, and what the keys do to it. */
#include "tests/e2e/tries.h"

#define URL "http://api.test/"

TransferScenario(rules, the_first_match_wins,
                 .config = FAST "[other]\nprogram = wget\nattempts = 1\n"
                                "[deletes]\nhost = api.test\nmethod = DELETE\nattempts = 2\n"
                                "[v1]\nprogram = e2*\npath = /v1/*\nattempts = 3\n")
{
    must_int(tries_of("DELETE", URL "v1/a", BUSY_503), 2);
    must_int(tries_of("GET", URL "x/../v1/a/b?q=1", BUSY_503), 3);
    must_int(tries_of("GET", URL "v2/a?/v1/", BUSY_503), 5);
    must_str(logged("abort", "rule"), "deletes,v1,default");
}

#define BY_ORIGIN                                                                                  \
    FAST "[port]\nhost = api.test:81\nattempts = 1\n[name]\nhost = api.test\nattempts = 2\n"       \
         "[put]\nhost = ::1\nmethod = PUT\nattempts = 3\n[path]\npath = /four\nattempts = 4\n"

TransferScenario(rules, one_handle_follows_each_change, .config = BY_ORIGIN)
{
    static const struct {
        const char *url, *method;
        long port;
        int tries;
    } steps[] = {
        {"http://api.test", "GET", 0, 2},        {"http://api.test:81", "GET", 0, 1},
        {"http://api.test:818", "GET", 0, 2},    {"http://api.test:818", "GET", 81, 1},
        {"me:pw@API.test./four", "GET", 0, 2},   {"http://api.test@b.test/", "GET", 0, 5},
        {"http://api.test.b/four", "GET", 0, 4}, {"http://[0::1]/", "PUT", 0, 3},
        {"http://[0::1]/", "GET", 0, 5},         {"http://[0::1]/four", "GET", 0, 4},
    };
    struct server *server = SERVE(BUSY_503);
    struct client *client = client_through(server, "GET", URL);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        SET(client, URL, steps[i].url);
        SET(client, CUSTOMREQUEST, steps[i].method);
        SET(client, PORT, steps[i].port);
        must_int(requests_made(client, server), steps[i].tries);
    }
}

Scenario(rules, a_url_object_is_read_at_each_transfer, .config = BY_ORIGIN)
{
    need_libcurl(7, 63);
    struct server *server = SERVE(BUSY_503);
    struct client *client = client_through(server, "GET", "http://b.test/");
    CURLU *url = curl_url();
    must_int(curl_url_set(url, CURLUPART_URL, URL, 0), CURLUE_OK);
    SET(client, CURLU, url);
    must_int(requests_made(client, server), 2);
    must_int(curl_url_set(url, CURLUPART_PORT, "81", 0), CURLUE_OK);
    must_int(requests_made(client, server), 1);
    curl_easy_cleanup(client->easy);
    curl_url_cleanup(url);
}

TransferScenario(rules, each_rule_has_its_mode,
                 .config = FAST "mode = observe\n[on]\npath = /on\nmode = enforce\n"
                                "[off]\npath = /off\nmode = off\n"
                                "[later]\npath = /later\nmode = enforce\nrollout = 0%\n")
{
    must_int(tries_of("GET", URL "off", BUSY_503), 1);
    must_str(logged_text(), "");
    must_int(tries_of("GET", URL, BUSY_503), 1);
    must_int(tries_of("GET", URL "later", BUSY_503), 1);
    must_int(tries_of("POST", URL, BUSY_503), 1);
    must_str(logged("would_retry", "rule"), "default,later");
    must_str(logged("would_abort", "reason"), "not_idempotent");
    must_int(tries_of("GET", URL "on", BUSY_503), 5);
}

Scenario(rules, observing_adds_no_key_and_no_timeout, ENV("REDIAL_MODE=observe"),
         .config = FAST "[r]\nhost = *\ninject_key = yes\nattempt_timeout = 20ms\n")
{
    struct server *server = SERVE(STEP(.body = "ok", .delay_ms = 200));
    must_int(client_perform(client_through(server, "POST", URL)), CURLE_OK);
    must_str(received_header(server_request(server, 0), "Idempotency-Key"), NULL);
}

static size_t curl_tries(const char *variable)
{
    struct server *server = SERVE(BUSY_503);
    must_str(RUN_WITH(ARGV("curl", "-qs", server->url), ENV(variable))->out.data, "busy");
    return server_count(server);
}

Test(rules, the_variable_and_the_kill_switch_beat_a_rule)
{
    rig_config(FAST "[r]\nhost = *\nmode = enforce\n");
    must_int(curl_tries("REDIAL_MODE=enforce"), 5);
    must_int(curl_tries("REDIAL_MODE=observe"), 1);
    logged_forget();
    must_int(curl_tries("REDIAL_MODE=OFF"), 1);
    rig_config(FAST "enabled = no\n[r]\nhost = *\nmode = enforce\n");
    must_int(curl_tries("REDIAL_MODE=enforce"), 1);
    must_str(logged_text(), "");
}

Test(rules, a_mistyped_mode_retries_nothing_and_says_so)
{
    must_int(curl_tries("REDIAL_MODE=obsreve"), 1);
    must_str(logged("config_error", "file"), "REDIAL_MODE");
}

/* These names fall at 11.3% and 69.6%. */
Test(rules, the_rollout_id_picks_the_machines)
{
    rig_config(FAST "rollout = 50%\n");
    must_int(curl_tries("REDIAL_ROLLOUT_ID=web-1"), 5);
    must_int(curl_tries("REDIAL_ROLLOUT_ID=web-5"), 1);
}

TransferScenario(rules, replies_move_between_classes,
                 .config = FAST "transient.status = 409\npersistent.status = 502-503\n"
                                "throttled.header = 403 x-left: 0\npersistent.body = 429 spent\n"
                                "[own]\npath = /own\ntransient.status = 503\n")
{
    must_int(tries_of("GET", URL, STEP(.status = 409)), 5);
    must_int(tries_of("POST", URL, STEP(.status = 409)), 1);
    must_int(tries_of("GET", URL, BUSY_503), 1);
    must_int(tries_of("GET", URL "own", BUSY_503), 5);
    must_int(tries_of("GET", URL "own", STEP(.status = 502)), 1);
    must_int(tries_of("GET", URL, STEP(.status = 403, .headers = "X-Left: 0\r\n")), 5);
    must_int(tries_of("GET", URL, STEP(.status = 403, .headers = "X-Left: 10\r\n")), 1);
    must_int(tries_of("GET", URL, STEP(.status = 429)), 5);
    must_int(tries_of("HEAD", URL, STEP(.status = 429)), 5);
}

TransferScenario(rules, a_body_is_searched_across_pieces_up_to_4_kib,
                 .config = FAST "attempts = 2\ntransient.body = 400 again\n")
{
    struct step dripped = {.status = 400, .body = "try again", .piece_size = 2, .piece_gap_ms = 2};
    must_int(tries_of("GET", URL, dripped), 2);
    dripped.chunked = true;
    must_int(tries_of("GET", URL, dripped), 2);
    dripped.body = "give up";
    must_int(tries_of("GET", URL, dripped), 1);
    must_int(tries_of("GET", URL, STEP(.status = 400, .body = text_of("%4096s..", "again"))), 2);
    must_int(tries_of("GET", URL, STEP(.status = 400, .body = text_of("%4097s..", "again"))), 1);
}

Scenario(rules, a_body_decides_under_fail_on_error_too,
         .config = FAST "transient.body = 400 again\n")
{
    need_libcurl(7, 76); /* before, FAILONERROR hides even the status line */
    struct client *client = client_new(
        SERVE(STEP(.status = 400, .body = "again"), OK_200, STEP(.status = 400, .body = "no"))
            ->url);
    SET(client, FAILONERROR, 1L);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "ok");
    must_int(client_perform(client), CURLE_HTTP_RETURNED_ERROR);
    must_str(client->body.data, "");
}

TransferScenario(rules, errors_move_between_classes,
                 .config = FAST "persistent.error = GOT_NOTHING\n")
{
    must_int(client_perform(client_new(SERVE(DROP, OK_200)->url)), CURLE_GOT_NOTHING);
    must_int(client_perform(client_new(SERVE(RESET, OK_200)->url)), CURLE_OK);
}

TransferScenario(rules, a_rule_declares_what_is_safe,
                 .config = FAST "[search]\npath = /search\nidempotent = yes\n"
                                "[sms]\npath = /sms\nidempotent = no\n")
{
    must_int(tries_of("POST", URL "search", BUSY_503), 5);
    must_int(tries_of("POST", URL, BUSY_503), 1);
    struct server *server = SERVE(BUSY_503);
    struct client *client = client_through(server, "GET", URL "sms");
    client_header(client, "Idempotency-Key: 1");
    must_int(requests_made(client, server), 1);
}

static const char *key_of(struct server *server, size_t index)
{
    return received_header(server_request(server, index), "Idempotency-Key");
}

TransferScenario(rules, an_injected_key_belongs_to_one_call,
                 .config = FAST "[pay]\npath = /pay\ninject_key = yes\nattempts = 2\n")
{
    struct server *server = SERVE(BUSY_503);
    struct client *client = client_through(server, "POST", URL "pay");
    client_header(client, "X-Own: kept");
    must_int(requests_made(client, server) + requests_made(client, server), 4);
    must_at_least(strlen(key_of(server, 0)), 32);
    must_str(key_of(server, 1), key_of(server, 0));
    must_lack(key_of(server, 2), key_of(server, 0));
    must_str(received_header(server_request(server, 3), "X-Own"), "kept");
    must_str(logged("abort", "key"), text_of("%s,%s", key_of(server, 0), key_of(server, 2)));

    SET(client, URL, URL "other");
    must_int(requests_made(client, server), 1);
    must_str(key_of(server, 4), NULL);

    SET(client, URL, URL "pay");
    client_header(client, "idempotency-key: mine");
    must_int(requests_made(client, server), 2);
    must_str(key_of(server, 6), "mine");
    must_lack(logged_text(), "mine");
}

TransferScenario(rules, keyless_retries_need_proof,
                 .config = "[default]\nbase_delay = 20ms\nmax_delay = 20ms\nattempts = 500\n"
                           "budget = off\nretry_keyless = unsent 429\n")
{
    struct server *server = SERVE(STEP(.status = 429), BUSY_503, RESET, OK_200);
    must_int(requests_made(client_through(server, "POST", URL), server), 2);
    must_int(requests_made(client_through(server, "POST", URL), server), 1);

    server = SERVE_WITH(STEPS(OK_200), .listen_after_ms = 200);
    must_int(client_perform(client_through(server, "POST", URL)), CURLE_OK);
    must_int(server_count(server), 1);

    server = SERVE(STEP(.status = 303, .headers = "Location: /next\r\n"), STEP(.status = 429));
    struct client *client = client_through(server, "POST", URL);
    SET(client, FOLLOWLOCATION, 1L);
    must_int(requests_made(client, server), 2);
}

TransferScenario(rules, attempt_timeout_limits_only_its_own_rule,
                 .config = FAST "[quick]\npath = /quick\nattempt_timeout = 500ms\n")
{
    struct server *server = SERVE(HANG, OK_200, HANG, OK_200, STEP(.delay_ms = 800));
    struct client *client = client_through(server, "GET", URL "quick");
    must_int(client_perform(client), CURLE_OK);
    SET(client, TIMEOUT, 600L);
    must_int(client_perform(client), CURLE_OK);
    SET(client, URL, URL "slow");
    must_int(client_perform(client), CURLE_OK);
    must_str(logged("retry", "class"), "timeout,timeout");
}

Scenario(rules, attempt_timeout_keeps_a_shorter_one, .config = FAST "attempt_timeout = 1h\n")
{
    struct client *client = client_new(SERVE(HANG)->url);
    SET(client, TIMEOUT_MS, 100L);
    must_int(client_perform(client), CURLE_OPERATION_TIMEDOUT);
}

/* libcurl's own low-speed limit would need about seven seconds to forget the burst. */
TransferScenario(rules, a_stall_after_a_burst_is_not_averaged_away,
                 .config = FAST "stall_timeout = 500ms\n")
{
    struct server *server =
        SERVE(STEP(.body_size = 1 << 20, .fault_after = 1 << 19, .fault = FAULT_HANG));
    struct client *client = client_new(server->url);
    const int64_t began_ms = clock_ms();
    must_int(client_perform(client), CURLE_OPERATION_TIMEDOUT);
    must_between(clock_ms() - began_ms, 500, 5500);
    must_str(logged("abort", "reason"), "delivered");
}

static size_t pause_once(char *data, size_t size, size_t count, void *body)
{
    static bool paused;
    if (paused)
        return collect_bytes(data, size, count, body);
    paused = true;
    return CURL_WRITEFUNC_PAUSE;
}

LoopScenario(rules, a_pause_is_no_stall, .config = FAST "stall_timeout = 300ms\n")
{
    struct loop *loop = loop_new(current_driver);
    struct client *client = client_in_loop(loop, SERVE(STEP(.body_size = 1 << 20))->url);
    SET(client, WRITEFUNCTION, pause_once);
    loop_run_for(loop, 1500);
    must_int(curl_easy_pause(client->easy, CURLPAUSE_CONT), CURLE_OK);
    loop->timer_due_ms = 0; /* old libcurl sets no timer on unpausing */
    loop_run(loop);
    must_int(loop_result(loop, client->easy), CURLE_OK);
    must_int(client->body.size, 1 << 20);
}

TransferScenario(rules, stall_timeout_ends_a_silence, .config = FAST "stall_timeout = 1s\n")
{
    struct step slow = {.body = "0123456789", .piece_size = 1, .piece_gap_ms = 300};
    struct client *client = client_new(SERVE(HANG, slow)->url);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, slow.body);
    must_str(logged("retry", "code"), "28");
}
