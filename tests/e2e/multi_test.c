/* Retries under each kind of multi loop. */
#include "tests/support/scenario.h"

static struct loop *loop;

static struct client *added(const char *url)
{
    if (!loop)
        loop = loop_new(current_driver);
    return client_in_loop(loop, url);
}

LoopScenario(multi, the_loop_neither_spins_nor_oversleeps)
{
    struct server *server = SERVE(BUSY_FOR(0.4), RESET, OK_200);
    struct client *client = added(server->url);
    must_finish_ok(loop, client);
    must_between(server_gap_ms(server, 1), 400, 5000);
    must_between(loop->turns, 1, 60);
}

LoopScenario(multi, a_wait_holds_up_no_other_transfer)
{
    struct server *server = SERVE(BUSY_FOR(20));
    added(server->url);
    wait_until((loop_turn(loop, 10), logged_count("retry")));
    const struct client *other = added(SERVE(BUSY_503, STEP(.body = "other", .delay_ms = 50))->url);
    while (!loop->completion_count)
        loop_turn(loop, PATIENCE_MS);
    must_int(loop_result(loop, other->easy), CURLE_OK);
    must_str(other->body.data, "other");
    must_int(loop->running, 1);
    must_int(server_count(server), 1);
}

LoopScenario(multi, a_silent_transfer_holds_up_no_retry)
{
    added(SERVE(HANG)->url);
    struct client *client = added(SERVE(BUSY_FOR(0.3), OK_200)->url);
    while (!loop->completion_count)
        loop_turn(loop, 2 * PATIENCE_MS);
    must_int(loop_result(loop, client->easy), CURLE_OK);
}

LoopScenario(multi, many_transfers_each_complete_once, .config = FAST "attempts = 3\n")
{
    struct client *clients[40];
    for (size_t i = 0; i < COUNT_OF(clients); i++)
        clients[i] = added((i % 2 ? SERVE(RESET, BUSY_503, OK_200) : SERVE(DROP))->url);
    while (loop->running) {
        loop_turn(loop, 2 * PATIENCE_MS);
        must_int((size_t)loop->running + loop->completion_count, COUNT_OF(clients));
    }
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        must_int(loop_result(loop, clients[i]->easy), i % 2 ? CURLE_OK : CURLE_GOT_NOTHING);
        must_str(clients[i]->body.data, i % 2 ? "ok" : "");
    }
}

LoopScenario(multi, a_waiting_transfer_frees_its_connection_slot)
{
    loop = loop_new(current_driver);
    curl_multi_setopt(loop->multi, CURLMOPT_MAX_TOTAL_CONNECTIONS, 1L);
    struct server *server = SERVE(BUSY_FOR(0.1), OK_200);
    const struct client *clients[] = {added(server->url), added(server->url), added(server->url)};
    for (size_t i = 0; i < COUNT_OF(clients); i++)
        must_finish_ok(loop, clients[i]);
}

Scenario(multi, messages_queue_up_and_leave_with_their_handle)
{
    loop = loop_new(DRIVER_WAIT);
    struct client *clients[3];
    for (size_t i = 0; i < COUNT_OF(clients); i++)
        clients[i] = added(SERVE(BUSY_503, OK_200)->url);
    for (int running; curl_multi_perform(loop->multi, &running) == CURLM_OK && running;)
        curl_multi_wait(loop->multi, NULL, 0, PATIENCE_MS, NULL);
    must_int(curl_multi_remove_handle(loop->multi, clients[1]->easy), CURLM_OK);
    int queued = -1;
    for (int left = 1; left >= 0; left--) {
        const CURLMsg *message = curl_multi_info_read(loop->multi, &queued);
        must(message && message->easy_handle != clients[1]->easy);
        must_int(queued, left);
    }
    must(!curl_multi_info_read(loop->multi, &queued));
}

Scenario(multi, a_handle_moves_between_the_interfaces)
{
    struct client *client =
        client_new(SERVE(BUSY_503, OK_200, BUSY_503, OK_200, BUSY_503, OK_200)->url);
    const enum driver drivers[] = {DRIVER_EASY, DRIVER_SOCKET, DRIVER_EASY};
    for (size_t i = 0; i < COUNT_OF(drivers); i++) {
        current_driver = drivers[i];
        must_int(client_perform(client), CURLE_OK);
        must_str(client->body.data, "ok");
    }
}

Scenario(multi, options_set_after_adding_count)
{
    loop = loop_new(DRIVER_WAIT);
    struct server *server = SERVE(BUSY_503, OK_200);
    struct client *client = added(server->url);
    SET(client, POSTFIELDS, "pay");
    loop_run(loop);
    must_str(client->body.data, "busy");
    must_int(server_count(server), 1);
}

Scenario(multi, a_url_can_be_set_after_adding)
{
    loop = loop_new(DRIVER_WAIT);
    struct client *client = added(NULL);
    struct server *server = SERVE(BUSY_503, OK_200);
    SET(client, URL, server->url);
    must_finish_ok(loop, client);
    must_str(logged("retry", "origin"), server->url);
}

Test(multi, a_libuv_program_is_woken_for_its_retries)
{
    struct step silent = {.status = 503, .body = "busy", .fault = FAULT_HANG};
    const struct child *host =
        RUN(build_path("tests/hosts/libuv_fetch"), SERVE(BUSY_FOR(0.2), RESET, OK_200)->url,
            SERVE(silent, OK_200)->url, SERVE(BUSY_503, OK_200)->url);
    must_str(host->out.data, "okokok");
    must_str(host->err.data, "");
    must_int(host->exit_code, 0);
}

Test(multi, parallel_curl_is_retried)
{
    const struct child *curl =
        RUN_CURL("-Z", SERVE(BUSY_503, OK_200)->url, SERVE(RESET, OK_200)->url);
    must_str(curl->out.data, "okok");
    must_int(curl->exit_code, 0);
}

static int run_at_once(CURLM *multi, long timeout_ms, void *accepted)
{
    int running = 0;
    if (timeout_ms == 0 &&
        curl_multi_socket_action(multi, CURL_SOCKET_TIMEOUT, 0, &running) == CURLM_OK)
        *(bool *)accepted = true;
    return 0;
}

/* As libcurl's own examples once did. A refusal would lose the only wake-up for the retry. */
Scenario(multi, a_timer_callback_may_run_the_multi_at_once, .config = "[default]\nbase_delay = 0\n")
{
    struct server *server = SERVE(BUSY_503, OK_200);
    loop = loop_new(DRIVER_WAIT);
    struct client *client = added(server->url);
    bool accepted = false;
    curl_multi_setopt(loop->multi, CURLMOPT_TIMERDATA, &accepted);
    curl_multi_setopt(loop->multi, CURLMOPT_TIMERFUNCTION, run_at_once);
    must_finish_ok(loop, client);
    must(accepted);
}
