/* Every way in which a program takes a reply: it never sees one that is retried, and it sees the
 * last one whole. */
#include "tests/support/scenario.h"

#define EARLY_HINTS "HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n"

static FILE *create(const char *name)
{
    FILE *file = fopen(rig_path(name), "we");
    must(file);
    setvbuf(file, NULL, _IONBF, 0);
    return file;
}

static size_t refuse(char *data, size_t size, size_t count, void *unused)
{
    (void)data, (void)size, (void)count, (void)unused;
    return 0;
}

static struct step numbered_failure(const struct received *request, void *unused)
{
    (void)unused;
    size_t number = request->index + 1;
    return STEP(.status = 503, .body = text_of("busy %zu", number),
                .headers = text_of("Content-Type: text/try%zu\r\n", number));
}

TransferScenario(output, callbacks_see_only_the_reply_that_stands)
{
    struct server *server = SERVE(BUSY_503, BUSY_503, OK_200);
    struct client *client = client_new(server->url);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->headers.data, OK_200_HEAD);
    must_str(client->body.data, "ok");
    must_int(client_status(client), 200);
    must_int(server_request(server, 2)->connection, 0);
    must_str(server_request(server, 2)->head, server_request(server, 0)->head);
    must_str(logged("retry", "attempt"), "1,2");
    must_str(logged("recovered", "attempts"), "3");
}

TransferScenario(output, a_first_success_logs_nothing)
{
    struct client *client = client_new(SERVE(STEP(.body_size = 1 << 20, .chunked = true))->url);
    must_int(client_perform(client), CURLE_OK);
    must(bytes_equal(client->body, pattern_bytes(1 << 20)));
    must_str(logged_text(), "");
}

TransferScenario(output, the_last_failure_arrives_whole, .config = FAST "attempts = 3\n")
{
    struct client *client = client_new(SERVE_WITH(.pick = numbered_failure)->url);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->headers.data,
             "HTTP/1.1 503 Status\r\nContent-Length: 6\r\nContent-Type: text/try3\r\n\r\n");
    must_str(client->body.data, "busy 3");
    must_int(client_status(client), 503);
    const char *type = NULL;
    curl_easy_getinfo(client->easy, CURLINFO_CONTENT_TYPE, &type);
    must_str(type, "text/try3");
    must_str(logged("abort", "reason"), "attempts");
}

TransferScenario(output, the_error_buffer_describes_the_last_attempt,
                 .config = FAST "attempts = 2\n")
{
    struct client *client = client_new(SERVE(RESET, OK_200)->url);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->error, "");
    client = client_new(SERVE(RESET, DROP)->url);
    must_int(client_perform(client), CURLE_GOT_NOTHING);
    must_contain(client->error, "Empty reply");
}

Scenario(output, standard_output_is_the_default)
{
    must(freopen(rig_path("stdout"), "w", stdout));
    must_int(client_perform(client_plain(SERVE(BUSY_503, OK_200)->url)), CURLE_OK);
    fflush(stdout);
    must_str(rig_read("stdout").data, "ok");
}

TransferScenario(output, files_need_no_callback)
{
    struct client *client = client_plain(SERVE(BUSY_503, OK_200)->url);
    SET(client, WRITEDATA, create("body"));
    SET(client, HEADERDATA, create("head"));
    must_int(client_perform(client), CURLE_OK);
    must_str(rig_read("body").data, "ok");
    must_str(rig_read("head").data, OK_200_HEAD);
}

TransferScenario(output, header_data_alone_goes_to_the_write_callback)
{
    struct client *client = client_new(SERVE(BUSY_503, OK_200, BUSY_503)->url);
    SET(client, HEADERFUNCTION, (curl_write_callback)NULL);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->headers.data, OK_200_HEAD);
    must_str(client->body.data, "ok");
    must_int(client_perform(client), CURLE_OK);
    must_str(client->headers.data, BUSY_503_HEAD);
    must_str(client->body.data, "busy");
}

TransferScenario(output, the_header_option_puts_one_head_in_the_body)
{
    struct client *client = client_new(SERVE(BUSY_503, OK_200, BUSY_503)->url);
    SET(client, HEADER, 1L);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, OK_200_HEAD "ok");
    must_str(client->headers.data, OK_200_HEAD);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, BUSY_503_HEAD "busy");
    must_str(client->headers.data, BUSY_503_HEAD);
}

static size_t collect_small_pieces(char *data, size_t size, size_t count, void *bytes)
{
    must_between(size * count, 0, CURL_MAX_WRITE_SIZE);
    return collect_bytes(data, size, count, bytes);
}

Scenario(output, a_long_header_reaches_the_write_callback_in_pieces)
{
    const char *line = text_of("X-Long: %040000d\r\n", 1);
    struct client *client = client_new(
        SERVE(STEP(.status = 503, .headers = line), STEP(.status = 404, .headers = line))->url);
    SET(client, HEADER, 1L);
    SET(client, WRITEFUNCTION, collect_small_pieces);
    must_int(client_perform(client), CURLE_OK);
    const char *head = text_of("HTTP/1.1 404 Status\r\nContent-Length: 0\r\n%s\r\n", line);
    must_str(client->body.data, head);
    must_str(client->headers.data, head);
}

TransferScenario(output, fail_on_error_goes_by_the_status)
{
    struct server *server = SERVE(BUSY_503, OK_200, STEP(.status = 404, .body = "no"));
    struct client *client = client_new(server->url);
    SET(client, FAILONERROR, 1L);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->headers.data, OK_200_HEAD);
    must_str(client->error, "");

    must_int(client_perform(client), CURLE_HTTP_RETURNED_ERROR);
    must_str(client->body.data, "");
    must_contain(client->error, "404");
    if (libcurl_at_least(7, 76))
        must_str(client->headers.data, "HTTP/1.1 404 Status\r\nContent-Length: 2\r\n\r\n");
    must_int(server_count(server), 3);
    must_str(logged("abort", "status"), "404");
}

TransferScenario(output, interim_heads_arrive_on_every_attempt)
{
    struct server *server = SERVE(STEP(.raw = EARLY_HINTS BUSY_503_HEAD "busy"),
                                  STEP(.raw = EARLY_HINTS OK_200_HEAD "ok"));
    struct client *client = client_new(server->url);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->headers.data, EARLY_HINTS EARLY_HINTS OK_200_HEAD);
    must_str(client->body.data, "ok");
}

TransferScenario(output, a_reset_after_an_interim_head_is_retried)
{
    struct client *client =
        client_new(SERVE(STEP(.raw = EARLY_HINTS, .fault = FAULT_RESET), OK_200)->url);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "ok");
}

TransferScenario(output, trailers_go_with_their_reply)
{
    struct step failure = {.status = 503, .body = "busy", .chunked = true, .trailers = "T: 1\r\n"};
    struct step success = {.body = "ok", .chunked = true, .trailers = "T: 2\r\n"};
    struct client *client = client_new(SERVE(failure, success)->url);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->headers.data,
             "HTTP/1.1 200 Status\r\nTransfer-Encoding: chunked\r\n\r\nT: 2\r\n");
}

TransferScenario(output, a_broken_failure_is_hidden_too,
                 .config = FAST "attempts = 9\nmax_delay = 10ms\n")
{
    struct server *server = SERVE(
        STEP(.status = 503, .body = "busy", .fault = FAULT_CLOSE, .fault_after = 2),
        STEP(.raw = "HTTP/1.1 503 Status\r\nX-Cut: ye", .fault = FAULT_CLOSE),
        STEP(.raw = "HTTP/1.1 503 Status\r\nX-Cut: yes\r\n", .fault = FAULT_RESET),
        STEP(.status = 503, .body = "busy", .unframed = true),
        STEP(.status = 503, .body = "not gzip", .headers = "Content-Encoding: gzip\r\n"), OK_200);
    struct client *client = client_new(server->url);
    SET(client, ACCEPT_ENCODING, "gzip");
    must_int(client_perform(client), CURLE_OK);
    must_str(client->headers.data, OK_200_HEAD);
    must_str(client->body.data, "ok");
}

TransferScenario(output, a_last_failure_cut_in_its_head_is_still_shown,
                 .config = FAST "attempts = 2\n")
{
    const char *part = "HTTP/1.1 503 Status\r\nX-Cut: yes\r\n";
    struct client *client = client_new(SERVE(STEP(.raw = part, .fault = FAULT_CLOSE))->url);
    client_perform(client);
    must_str(client->headers.data, part);
    must_int(client_status(client), 503);
}

TransferScenario(output, an_endless_error_body_is_cut)
{
    struct server *server = SERVE(STEP(.status = 503, .body_size = 1ULL << 50), OK_200);
    struct client *client = client_new(server->url);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "ok");
    must_str(client->error, "");
}

TransferScenario(output, a_silent_error_body_is_cut)
{
    struct step silent = {.status = 503, .body = "busy", .fault = FAULT_HANG, .fault_after = 2};
    struct client *client = client_new(SERVE(silent, OK_200)->url);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "ok");
    must_str(client->error, "");
}

TransferScenario(output, a_large_last_failure_is_not_cut)
{
    struct client *client =
        client_new(SERVE(BUSY_503, STEP(.status = 404, .body_size = 1 << 20))->url);
    must_int(client_perform(client), CURLE_OK);
    must(bytes_equal(client->body, pattern_bytes(1 << 20)));
}

TransferScenario(output, delivered_bytes_are_never_repeated)
{
    struct server *server =
        SERVE(STEP(.body = "0123456789", .fault = FAULT_CLOSE, .fault_after = 5), OK_200);
    struct client *client = client_new(server->url);
    must_int(client_perform(client), CURLE_PARTIAL_FILE);
    must_str(client->body.data, "01234");
    must_int(server_count(server), 1);
    must_str(logged("abort", "reason"), "delivered");
}

TransferScenario(output, a_delivered_head_is_never_repeated)
{
    struct client *client =
        client_new(SERVE(STEP(.body = "ok", .fault = FAULT_CLOSE), OK_200)->url);
    must_int(client_perform(client), CURLE_PARTIAL_FILE);
    must_str(client->headers.data, OK_200_HEAD);
    must_str(logged("abort", "reason"), "delivered");
}

TransferScenario(output, a_head_that_went_nowhere_does_not_stop_a_retry)
{
    struct client *client =
        client_new(SERVE(STEP(.body = "no", .fault = FAULT_CLOSE), OK_200)->url);
    SET(client, HEADERFUNCTION, (curl_write_callback)NULL);
    SET(client, HEADERDATA, NULL);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "ok");
}

Scenario(output, a_full_disk_is_the_programs_error)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    struct client *client = client_plain(server->url);
    FILE *full = fopen("/dev/full", "we");
    must(full);
    setvbuf(full, NULL, _IONBF, 0);
    SET(client, WRITEDATA, full);
    must_int(client_perform(client), CURLE_WRITE_ERROR);
    must_int(server_count(server), 2);
    must_int(logged_count("abort"), 0);
}

TransferScenario(output, the_programs_own_write_error_is_passed_on)
{
    struct server *server = SERVE(OK_200);
    struct client *client = client_new(server->url);
    SET(client, WRITEFUNCTION, refuse);
    must_int(client_perform(client), CURLE_WRITE_ERROR);
    must_int(server_count(server), 1);
    must_str(logged_text(), "");
}

TransferScenario(output, the_program_can_refuse_a_held_head)
{
    struct client *client = client_new(SERVE(STEP(.status = 404, .body = "no"))->url);
    SET(client, HEADERFUNCTION, refuse);
    must_int(client_perform(client), CURLE_WRITE_ERROR);
    must_str(client->body.data, "");
}

TransferScenario(output, a_head_request_is_retried)
{
    struct client *client = client_new(SERVE(BUSY_503, OK_200)->url);
    SET(client, NOBODY, 1L);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->headers.data, OK_200_HEAD);
}

TransferScenario(output, a_range_error_does_not_hide_the_status)
{
    struct client *client =
        client_new(SERVE(BUSY_503, STEP(.body = "0123456789", .ranges = true))->url);
    SET(client, RESUME_FROM, 6L);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "6789");
}

TransferScenario(output, a_size_limit_does_not_hide_the_status)
{
    struct client *client = client_new(SERVE(BUSY_503, OK_200)->url);
    SET(client, MAXFILESIZE, 3L);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->headers.data, OK_200_HEAD);
    must_str(client->body.data, "ok");
}

Test(output, curl_prints_one_reply)
{
    const struct child *curl = RUN_CURL("-S", "-i", SERVE(RESET, BUSY_503, OK_200)->url);
    must_str(curl->out.data, OK_200_HEAD "ok");
    must_str(curl->err.data, "");
    must_int(curl->exit_code, 0);
    must_str(logged("recovered", "program"), "curl");
}

Test(output, a_good_reply_streams_live)
{
    struct step stalled = {.body = "ab", .fault = FAULT_HANG, .fault_after = 1};
    const struct child *curl = START_WITH(ARGV("curl", "-qsN", SERVE(BUSY_503, stalled)->url));
    wait_until(child_output(curl).size);
    must_str(child_output(curl).data, "a");
}

Test(output, secrets_stay_out_of_the_log)
{
    int port = SERVE(BUSY_503)->port;
    RUN_CURL("-H", "Idempotency-Key: SECRET", "-d", "SECRET",
             text_of("http://SECRET:SECRET@127.0.0.1:%d/SECRET?SECRET#SECRET", port));
    must_str(logged("abort", "reason"), "attempts");
    must_lack(logged_text(), "SECRET");
}
