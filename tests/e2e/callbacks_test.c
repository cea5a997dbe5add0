/* Callbacks that pause, call setopt or jump out. */
#include <setjmp.h>

#include "tests/support/scenario.h"

#define NOT_FOUND_404 STEP(.status = 404, .headers = "A: 1\r\nB: 2\r\n", .body = "missing")
#define NOT_FOUND_HEAD "HTTP/1.1 404 Status\r\nContent-Length: 7\r\nA: 1\r\nB: 2\r\n\r\n"
#define REDIRECT_302 STEP(.status = 302, .headers = "Location: /next\r\n")

static struct client *client;
static const char *pause_at; /* the text that makes a callback pause, once */
static bool paused;
static struct bytes elsewhere = {.data = ""};

static size_t collect_or_pause(char *data, size_t size, size_t count, void *bytes)
{
    must(!paused);
    if (!pause_at || !memmem(data, size * count, pause_at, strlen(pause_at)))
        return collect_bytes(data, size, count, bytes);
    pause_at = NULL;
    paused = true;
    return CURL_WRITEFUNC_PAUSE;
}

static void unpause(void)
{
    if (!paused)
        return;
    paused = false;
    must_int(curl_easy_pause(client->easy, CURLPAUSE_CONT), CURLE_OK);
}

static int unpause_on_progress(void *unused, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d)
{
    (void)unused, (void)a, (void)b, (void)c, (void)d;
    unpause();
    return 0;
}

/* A program on the easy interface can only unpause from its progress callback. */
static CURLcode perform_pausing_at(const char *text)
{
    pause_at = text;
    SET(client, WRITEFUNCTION, collect_or_pause);
    SET(client, HEADERFUNCTION, collect_or_pause);
    if (current_driver == DRIVER_EASY) {
        SET(client, XFERINFOFUNCTION, unpause_on_progress);
        SET(client, NOPROGRESS, 0L);
        return client_perform(client);
    }
    struct loop *loop = loop_new(current_driver);
    loop_add(loop, client->easy);
    while (loop->running && !paused)
        loop_turn(loop, PATIENCE_MS);
    loop_run_for(loop, 30);
    unpause();
    if (!libcurl_at_least(7, 68))
        loop->timer_due_ms = 0; /* it forgets to call the timer callback */
    loop_run(loop);
    return loop_result(loop, client->easy);
}

static void must_have(const char *headers, const char *body)
{
    must_str(pause_at, NULL);
    must_str(client->headers.data, headers);
    must_str(client->body.data, body);
}

TransferScenario(pausing, in_the_body_after_a_retry)
{
    client = client_new(SERVE(BUSY_503, OK_200)->url);
    must_int(perform_pausing_at("ok"), CURLE_OK);
    must_have(OK_200_HEAD, "ok");
}

TransferScenario(pausing, at_the_status_line_after_a_retry)
{
    client = client_new(SERVE(BUSY_503, OK_200)->url);
    must_int(perform_pausing_at("HTTP/1.1"), CURLE_OK);
    must_have(OK_200_HEAD, "ok");
}

TransferScenario(pausing, at_the_first_held_line)
{
    client = client_new(SERVE(BUSY_503, NOT_FOUND_404)->url);
    must_int(perform_pausing_at("HTTP/1.1"), CURLE_OK);
    must_have(NOT_FOUND_HEAD, "missing");
    must_str(logged("abort", "reason"), "persistent");
}

TransferScenario(pausing, amid_the_held_lines)
{
    client = client_new(SERVE(BUSY_503, NOT_FOUND_404)->url);
    must_int(perform_pausing_at("B: 2"), CURLE_OK);
    must_have(NOT_FOUND_HEAD, "missing");
}

TransferScenario(pausing, in_the_body_of_the_last_failure)
{
    client = client_new(SERVE(BUSY_503, NOT_FOUND_404)->url);
    must_int(perform_pausing_at("missing"), CURLE_OK);
    must_have(NOT_FOUND_HEAD, "missing");
}

TransferScenario(pausing, amid_held_lines_that_go_into_the_body)
{
    client = client_new(SERVE(BUSY_503, NOT_FOUND_404)->url);
    SET(client, HEADER, 1L);
    must_int(perform_pausing_at("A: 1"), CURLE_OK);
    must_have(NOT_FOUND_HEAD, NOT_FOUND_HEAD "missing");
}

TransferScenario(pausing, in_a_body_that_was_held_to_be_searched,
                 .config = FAST "transient.body = 404 later\n")
{
    client = client_new(SERVE(STEP(.status = 404, .body = "later"), NOT_FOUND_404)->url);
    must_int(perform_pausing_at("missing"), CURLE_OK);
    must_have(NOT_FOUND_HEAD, "missing");
}

TransferScenario(pausing, in_held_lines_that_the_connection_cut_short,
                 .config = FAST "attempts = 2\n")
{
    const char *part = "HTTP/1.1 503 Status\r\nA: 1\r\nB: 2\r\n";
    client = client_new(SERVE(STEP(.raw = part, .fault = FAULT_CLOSE))->url);
    perform_pausing_at("A: 1");
    must_have(part, "");
}

TransferScenario(pausing, in_a_challenge_that_a_failure_follows)
{
    struct step challenge = {.status = 401, .headers = "WWW-Authenticate: Basic realm=\"r\"\r\n"};
    client = client_new(SERVE(challenge, STEP(.status = 503), OK_200)->url);
    SET(client, USERPWD, "user:password");
    SET(client, HTTPAUTH, CURLAUTH_ANY);
    must_int(perform_pausing_at("WWW-"), CURLE_OK);
    must_lack(client->headers.data, "503");
    must_str(client->body.data, "ok");
}

/* Older libcurl joins the lines that arrive during a pause into one call. */
TransferScenario(pausing, in_an_interim_head_that_a_failure_follows)
{
    const char *hints = "HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n";
    const char *failure = "HTTP/1.1 503 Status\r\nContent-Length: 0\r\n\r\n";
    client = client_new(SERVE(STEP(.raw = text_of("%s%s", hints, failure)), OK_200)->url);
    must_int(perform_pausing_at("Link"), CURLE_OK);
    must_have(text_of("%s" OK_200_HEAD, hints), "ok");
}

static size_t collect_elsewhere(char *data, size_t size, size_t count, void *unused)
{
    (void)unused;
    return collect_bytes(data, size, count, &elsewhere);
}

static void (*change_options)(void);

static size_t collect_and_change(char *data, size_t size, size_t count, void *bytes)
{
    void (*change)(void) = change_options;
    change_options = NULL;
    if (change)
        change();
    return collect_bytes(data, size, count, bytes);
}

static CURLcode perform_changing(const struct server *server, void (*change)(void))
{
    client = client_new(server->url);
    change_options = change;
    SET(client, FOLLOWLOCATION, 1L);
    SET(client, HEADERFUNCTION, collect_and_change);
    return client_perform(client);
}

static void swap_write_callback(void)
{
    SET(client, WRITEFUNCTION, collect_elsewhere);
}

static void swap_write_data(void)
{
    SET(client, WRITEDATA, &elsewhere);
}

static void swap_header_callback(void)
{
    SET(client, HEADERFUNCTION, collect_elsewhere);
}

static void prepare_a_post(void)
{
    SET(client, CUSTOMREQUEST, "POST");
}

TransferScenario(setopt_in_callback, a_new_write_callback_is_still_gated)
{
    must_int(perform_changing(SERVE(REDIRECT_302, BUSY_503, OK_200), swap_write_callback),
             CURLE_OK);
    must_str(client->body.data, "");
    must_str(elsewhere.data, "ok");
    must_int(client_perform(client), CURLE_OK);
    must_str(elsewhere.data, "okok");
}

TransferScenario(setopt_in_callback, new_write_data_is_still_gated)
{
    must_int(perform_changing(SERVE(REDIRECT_302, BUSY_503, OK_200), swap_write_data), CURLE_OK);
    must_str(client->body.data, "");
    must_str(elsewhere.data, "ok");
}

TransferScenario(setopt_in_callback, a_new_header_callback_gets_the_other_held_lines)
{
    must_int(perform_changing(SERVE(BUSY_503, NOT_FOUND_404), swap_header_callback), CURLE_OK);
    must_str(client->headers.data, "HTTP/1.1 404 Status\r\n");
    must_str(elsewhere.data, "Content-Length: 7\r\nA: 1\r\nB: 2\r\n\r\n");
}

TransferScenario(setopt_in_callback, a_request_that_became_a_post_is_not_repeated)
{
    struct server *server = SERVE(REDIRECT_302, BUSY_503);
    must_int(perform_changing(server, prepare_a_post), CURLE_OK);
    must_str(server_request(server, 1)->method, "POST");
    must_int(server_count(server), 2);
}

static void fetch_something_else(void)
{
    struct client *inner = client_new(SERVE(BUSY_503, STEP(.body = "inner"))->url);
    must_int(curl_easy_perform(inner->easy), CURLE_OK);
    must_str(inner->body.data, "inner");
}

TransferScenario(nesting, a_callback_can_run_another_transfer)
{
    must_int(perform_changing(SERVE(REDIRECT_302, BUSY_503, OK_200), fetch_something_else),
             CURLE_OK);
    must_str(client->body.data, "ok");
    must_str(logged("recovered", "attempts"), "2,2");
}

static void perform_the_same_handle(void)
{
    must(curl_easy_perform(client->easy) != CURLE_OK);
}

TransferScenario(nesting, a_refused_perform_of_the_same_handle_does_no_harm)
{
    must_int(perform_changing(SERVE(REDIRECT_302, BUSY_503, OK_200), perform_the_same_handle),
             CURLE_OK);
    must_str(client->body.data, "ok");
}

static jmp_buf escape;

static void jump_out(void)
{
    longjmp(escape, 1);
}

Scenario(nesting, a_jump_out_of_a_callback_leaves_other_handles_working)
{
    if (!setjmp(escape)) {
        perform_changing(SERVE(BUSY_503, NOT_FOUND_404), jump_out);
        fail("the callback did not run");
    }
    fetch_something_else();
}
