/* What a program does to a transfer that waits for its retry works as on a running one. */
#include <dlfcn.h>

#include "tests/support/scenario.h"

/* Newer than the headers that this may be built with. */
enum { OPTION_NOTIFY_FUNCTION = 20018, OPTION_NOTIFY_DATA = 10019 };
enum { NOTIFY_INFO_READ, NOTIFY_EASY_DONE };
enum { INFO_CURRENT = 1, INFO_RUNNING, INFO_PENDING, INFO_DONE, INFO_ADDED };

static struct loop *loop;
static struct server *server;
static struct client *client;

/* Nothing shows that a silent error body is being drained, so that goes by time. */
static bool failure_has_arrived(void)
{
    if (!server_count(server) || clock_ms() - server_request(server, 0)->at_ms < 150)
        return false;
    return server->script.steps[0].fault == FAULT_HANG || logged_count("retry");
}

/* The first request fails with `failure`, and any later one succeeds. */
static void start_waiting(struct step failure)
{
    server = SERVE(failure, OK_200);
    loop = loop_new(current_driver);
    client = client_in_loop(loop, server->url);
    wait_until((loop_turn(loop, 10), failure_has_arrived()));
    must_int(loop->running, 1);
    must_int(loop->completion_count, 0);
}

/* Outlasts BUSY_FOR(1), so that a retry which should be gone would show. */
static void must_be_idle(void)
{
    nap_ms(1250);
    int running = -1, queued = -1;
    must_int(curl_multi_perform(loop->multi, &running), CURLM_OK);
    must_int(running, 0);
    must(!curl_multi_info_read(loop->multi, &queued));
    must_int(queued, 0);
    must_int(server_count(server), 1);
}

LoopScenario(parked, removing_ends_the_transfer)
{
    start_waiting(BUSY_FOR(1));
    must_int(curl_multi_remove_handle(loop->multi, client->easy), CURLM_OK);
    must_be_idle();
    must_int(curl_easy_perform(client->easy), CURLE_OK);
    must_str(client->body.data, "ok");
}

LoopScenario(parked, removing_and_adding_starts_afresh)
{
    start_waiting(BUSY_FOR(20));
    must_int(curl_multi_remove_handle(loop->multi, client->easy), CURLM_OK);
    loop_add(loop, client->easy);
    must_finish_ok(loop, client);
    must_between(server_gap_ms(server, 1), 0, 15000);
    must_int(logged_count("recovered"), 0);
}

LoopScenario(parked, the_handle_still_belongs_to_its_multi)
{
    start_waiting(BUSY_FOR(1));
    struct loop *other = loop_new(current_driver);
    must_int(curl_multi_add_handle(loop->multi, client->easy), CURLM_ADDED_ALREADY);
    must_int(curl_multi_add_handle(other->multi, client->easy), CURLM_ADDED_ALREADY);
    must_int(curl_easy_perform(client->easy), CURLE_FAILED_INIT);
    must_finish_ok(loop, client);
    must_int(server_count(server), 2);
}

LoopScenario(parked, a_pause_holds_until_it_is_lifted)
{
    start_waiting(BUSY_FOR(1));
    must_int(curl_easy_pause(client->easy, CURLPAUSE_ALL), CURLE_OK);
    int turns = loop->turns;
    loop_run_for(loop, 1400);
    must_between(loop->turns - turns, 1, 100);
    must_int(loop->running, 1);
    must_str(client->headers.data, "");
    must_int(curl_easy_pause(client->easy, CURLPAUSE_CONT), CURLE_OK);
    must_finish_ok(loop, client);
}

LoopScenario(parked, lifting_a_pause_does_not_shorten_the_wait)
{
    start_waiting(BUSY_FOR(1));
    must_int(curl_easy_pause(client->easy, CURLPAUSE_ALL), CURLE_OK);
    must_int(curl_easy_pause(client->easy, CURLPAUSE_CONT), CURLE_OK);
    must_finish_ok(loop, client);
    must_at_least(server_gap_ms(server, 1), 1000);
}

LoopScenario(parked, unpausing_on_every_turn_does_not_spin)
{
    start_waiting(BUSY_FOR(20));
    const int turns = loop->turns;
    for (const int64_t end_ms = clock_ms() + 500; clock_ms() < end_ms;) {
        must_int(curl_easy_pause(client->easy, CURLPAUSE_CONT), CURLE_OK);
        loop_turn(loop, 100);
    }
    must_between(loop->turns - turns, 1, 100);
}

/* As pycurl's CurlMulti.select does, this returns at once when there is no socket. */
static void select_on_sockets(CURLM *multi)
{
    fd_set readable = {0}, writable = {0}, broken = {0};
    int highest = -1;
    must_int(curl_multi_fdset(multi, &readable, &writable, &broken, &highest), CURLM_OK);
    if (highest >= 0)
        select(highest + 1, &readable, &writable, &broken, &(struct timeval){.tv_sec = 1});
}

Scenario(parked, a_loop_that_sleeps_only_on_sockets_does_not_spin)
{
    current_driver = DRIVER_SELECT;
    start_waiting(BUSY_FOR(1));
    int turns = 0;
    for (; loop->running; turns++) {
        select_on_sockets(loop->multi);
        must_int(curl_multi_perform(loop->multi, &loop->running), CURLM_OK);
    }
    must_between(turns, 1, 50000);
    must_str(client->body.data, "ok");
}

LoopScenario(parked, a_reset_handle_is_not_sent_and_can_be_used_again)
{
    start_waiting(BUSY_FOR(1));
    curl_easy_reset(client->easy);
    loop_run_for(loop, 1300);
    must_int(server_count(server), 1);
    must_int(curl_multi_remove_handle(loop->multi, client->easy), CURLM_OK);
    SET(client, URL, server->url);
    SET(client, NOBODY, 1L);
    must_int(curl_easy_perform(client->easy), CURLE_OK);
}

LoopScenario(parked, cleaning_up_the_handle_ends_the_transfer)
{
    start_waiting(BUSY_FOR(1));
    curl_easy_cleanup(client->easy);
    must_be_idle();
    must_int(curl_multi_cleanup(loop->multi), CURLM_OK);
}

LoopScenario(parked, cleaning_up_the_multi_frees_the_handle)
{
    start_waiting(BUSY_FOR(20));
    must_int(curl_multi_cleanup(loop->multi), CURLM_OK);
    must_int(curl_easy_perform(client->easy), CURLE_OK);
    must_str(client->body.data, "ok");
    curl_easy_cleanup(client->easy);
}

LoopScenario(parked, a_new_destination_for_the_body_is_used)
{
    start_waiting(BUSY_FOR(1));
    struct bytes elsewhere = NO_BYTES;
    SET(client, WRITEDATA, &elsewhere);
    loop_run(loop);
    must_str(elsewhere.data, "ok");
}

static int cancel(void *unused, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d)
{
    (void)unused, (void)a, (void)b, (void)c, (void)d;
    return failure_has_arrived();
}

LoopScenario(parked, the_progress_callback_can_cancel)
{
    server = SERVE(BUSY_FOR(20), OK_200);
    loop = loop_new(current_driver);
    client = client_in_loop(loop, server->url);
    SET(client, XFERINFOFUNCTION, cancel);
    SET(client, NOPROGRESS, 0L);
    loop_run(loop);
    must_int(loop_result(loop, client->easy), CURLE_ABORTED_BY_CALLBACK);
    must_between(loop->completions[0].at_ms - server_request(server, 0)->at_ms, 150, 15000);
    must_str(logged("abort", "reason"), "cancelled");
    must_int(curl_multi_remove_handle(loop->multi, client->easy), CURLM_OK);
}

/* The failure's body never comes, so the handle is still in libcurl's hands. */
#define SILENT_BODY STEP(.status = 503, .body = "busy", .fault = FAULT_HANG)

LoopScenario(draining, removing_ends_the_transfer)
{
    start_waiting(SILENT_BODY);
    must_int(curl_multi_remove_handle(loop->multi, client->easy), CURLM_OK);
    must_be_idle();
    loop_add(loop, client->easy);
    must_finish_ok(loop, client);
}

LoopScenario(draining, cleaning_up_the_handle_ends_the_transfer)
{
    start_waiting(SILENT_BODY);
    curl_easy_cleanup(client->easy);
    must_be_idle();
}

LoopScenario(draining, a_pause_holds_until_it_is_lifted)
{
    start_waiting(SILENT_BODY);
    must_int(curl_easy_pause(client->easy, CURLPAUSE_ALL), CURLE_OK);
    loop_run_for(loop, 1300);
    must_str(client->headers.data, "");
    must_int(curl_easy_pause(client->easy, CURLPAUSE_CONT), CURLE_OK);
    must_finish_ok(loop, client);
}

LoopScenario(draining, the_progress_callback_can_cancel)
{
    server = SERVE(SILENT_BODY, OK_200);
    loop = loop_new(current_driver);
    client = client_in_loop(loop, server->url);
    SET(client, XFERINFOFUNCTION, cancel);
    SET(client, NOPROGRESS, 0L);
    loop_run(loop);
    must_int(loop_result(loop, client->easy), CURLE_ABORTED_BY_CALLBACK);
    must_int(server_count(server), 1);
    must_str(logged("abort", "reason"), "cancelled");
}

Scenario(parked, a_new_url_does_not_get_the_retry)
{
    current_driver = DRIVER_WAIT;
    start_waiting(BUSY_FOR(1));
    struct server *other = SERVE(OK_200);
    SET(client, URL, other->url);
    loop_run(loop);
    must_int(loop->completion_count, 1);
    must_int(server_count(other), 0);
}

static void *wake_soon(void *multi)
{
    nap_ms(50);
    must_int(curl_multi_wakeup(multi), CURLM_OK);
    return NULL;
}

Scenario(parked, a_wakeup_ends_the_poll)
{
    need_libcurl(7, 68);
    current_driver = DRIVER_POLL;
    start_waiting(BUSY_FOR(20));
    int64_t began_ms = clock_ms();
    in_background(wake_soon, loop->multi);
    must_int(curl_multi_poll(loop->multi, NULL, 0, PATIENCE_MS, NULL), CURLM_OK);
    must_between(clock_ms() - began_ms, 0, 15000);
}

Scenario(parked, the_programs_own_descriptor_ends_the_wait)
{
    current_driver = DRIVER_WAIT;
    start_waiting(BUSY_FOR(20));
    struct curl_waitfd own = {.fd = loopback_connect(server->port), .events = CURL_WAIT_POLLOUT};
    int ready = 0;
    int64_t began_ms = clock_ms();
    must_int(curl_multi_wait(loop->multi, &own, 1, PATIENCE_MS, &ready), CURLM_OK);
    must_between(clock_ms() - began_ms, 0, 15000);
    must_int(ready, 1);
    must_int(own.revents, CURL_WAIT_POLLOUT);
}

Scenario(parked, the_timeout_is_the_retrys)
{
    current_driver = DRIVER_SELECT;
    start_waiting(BUSY_FOR(20));
    long timeout_ms = -1;
    must_int(curl_multi_timeout(loop->multi, &timeout_ms), CURLM_OK);
    must_between(timeout_ms, 0, 24000);
}

static void *newer_function(const char *name)
{
    void *function = dlsym(RTLD_DEFAULT, name);
    must(function);
    return function;
}

Scenario(parked, get_handles_lists_it)
{
    need_libcurl(8, 4);
    current_driver = DRIVER_WAIT;
    start_waiting(BUSY_FOR(20));
    const struct client *active = client_in_loop(loop, SERVE(HANG)->url);
    CURL **(*get_handles)(CURLM *) = newer_function("curl_multi_get_handles");
    CURL **handles = get_handles(loop->multi);
    must(handles && handles[0] && handles[1] && !handles[2]);
    must(handles[0] == client->easy || handles[1] == client->easy);
    must(handles[0] == active->easy || handles[1] == active->easy);
    curl_free(handles);
}

static curl_off_t multi_count(int info)
{
    CURLMcode (*get_offt)(CURLM *, int, curl_off_t *) = newer_function("curl_multi_get_offt");
    curl_off_t value = -1;
    must_int(get_offt(loop->multi, info, &value), CURLM_OK);
    return value;
}

Scenario(parked, get_offt_counts_it_once)
{
    need_libcurl(8, 16);
    current_driver = DRIVER_WAIT;
    start_waiting(BUSY_FOR(1));
    must_int(multi_count(INFO_CURRENT), 1);
    must_int(multi_count(INFO_RUNNING), 1);
    must_int(multi_count(INFO_PENDING), 0);
    must_int(multi_count(INFO_DONE), 0);
    for (int running; curl_multi_perform(loop->multi, &running) == CURLM_OK && running;)
        curl_multi_wait(loop->multi, NULL, 0, PATIENCE_MS, NULL);
    must_int(multi_count(INFO_RUNNING), 0);
    must_int(multi_count(INFO_DONE), 1);
    must_int(multi_count(INFO_ADDED), 1);
}

static int notifications[2], messages_read;

/* As the curl tool does, this reads the messages inside the callback. */
static void on_notify(CURLM *multi, unsigned kind, CURL *easy, void *context)
{
    must(multi == loop->multi && context == notifications);
    notifications[kind]++;
    if (kind == NOTIFY_EASY_DONE)
        must(easy == client->easy);
    int queued;
    while (kind == NOTIFY_INFO_READ && curl_multi_info_read(multi, &queued))
        messages_read++;
}

static void start_with_notifications(struct server *chosen)
{
    need_libcurl(8, 17);
    CURLMcode (*enable)(CURLM *, unsigned) = newer_function("curl_multi_notify_enable");
    server = chosen;
    loop = loop_new(current_driver);
    client = client_in_loop(loop, server->url);
    curl_multi_setopt(loop->multi, (CURLMoption)OPTION_NOTIFY_FUNCTION, on_notify);
    curl_multi_setopt(loop->multi, (CURLMoption)OPTION_NOTIFY_DATA, notifications);
    must_int(enable(loop->multi, NOTIFY_INFO_READ), CURLM_OK);
    must_int(enable(loop->multi, NOTIFY_EASY_DONE), CURLM_OK);
}

static void must_be_notified_once(void)
{
    loop_run(loop);
    must_int(notifications[NOTIFY_EASY_DONE], 1);
    must_int(notifications[NOTIFY_INFO_READ], 1);
    must_int(messages_read, 1);
}

LoopScenario(notify, only_the_last_attempt_is_announced)
{
    start_with_notifications(SERVE(RESET, BUSY_503, OK_200));
    must_be_notified_once();
    must_str(client->body.data, "ok");
}

LoopScenario(notify, a_cancelled_wait_is_announced)
{
    start_with_notifications(SERVE(BUSY_FOR(20)));
    SET(client, XFERINFOFUNCTION, cancel);
    SET(client, NOPROGRESS, 0L);
    must_be_notified_once();
    must_str(logged("abort", "reason"), "cancelled");
}
