/* Differences from bare libcurl that the differential test found. */
#define CURL_DISABLE_DEPRECATION
#include "tests/support/scenario.h"

#define NOT_FOUND_HEAD "HTTP/1.1 404 Status\r\nContent-Length: 7\r\nA: 1\r\n\r\n"

static struct client *client;
static bool paused;

static size_t pause_after_status_line(char *data, size_t size, size_t count, void *bytes)
{
    must(!paused);
    if (strncmp(data, "HTTP/", 5) == 0) {
        paused = true;
        must_int(curl_easy_pause(client->easy, CURLPAUSE_RECV), CURLE_OK);
    }
    return collect_bytes(data, size, count, bytes);
}

LoopScenario(transparency, a_pause_call_stops_a_held_reply)
{
    client = client_new(SERVE(STEP(.status = 404, .headers = "A: 1\r\n", .body = "missing"))->url);
    SET(client, HEADERFUNCTION, pause_after_status_line);
    struct loop *loop = loop_new(current_driver);
    loop_add(loop, client->easy);
    while (!paused)
        loop_turn(loop, PATIENCE_MS);
    must_str(client->headers.data, "HTTP/1.1 404 Status\r\n");
    paused = false;
    must_int(curl_easy_pause(client->easy, CURLPAUSE_CONT), CURLE_OK);
    loop_run(loop);
    must_int(loop_result(loop, client->easy), CURLE_OK);
    must_str(client->headers.data, NOT_FOUND_HEAD);
    must_str(client->body.data, "missing");
}

static size_t set_header_callback(char *data, size_t size, size_t count, void *bytes)
{
    SET(client, HEADERFUNCTION, collect_bytes);
    return collect_bytes(data, size, count, bytes);
}

TransferScenario(transparency, setopt_in_a_transfer_that_passes_through,
                 .config = FAST "mode = off\n")
{
    client = client_new(SERVE(OK_200)->url);
    SET(client, HEADER, 1L);
    SET(client, WRITEFUNCTION, set_header_callback);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->headers.data, OK_200_HEAD);
    must_str(client->body.data, OK_200_HEAD "ok");
}

TransferScenario(transparency, a_resumed_range_is_asked_for_once)
{
    const struct step whole = {.body = "0123456789", .etag = "\"1\"", .ranges = true};
    struct step cut = whole;
    cut.fault = FAULT_CLOSE;
    cut.fault_after = 3;
    struct server *server = SERVE(cut, whole);
    client = client_new(server->url);
    SET(client, RANGE, "2-8");
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "2345678");
    must_int(occurrences(server_request(server, 1)->head, "\nRange:"), 1);

    must_int(client_perform(client), CURLE_OK);
    must_str(received_header(server_request(server, 2), "Range"), "bytes=2-8");
}

TransferScenario(transparency, failonerror_needs_whole_headers,
                 .config = FAST "attempts = 1\npersistent.body = 503 never\n")
{
    need_libcurl(7, 76);
    client = client_new(SERVE(STEP(.raw = "HTTP/1.1 503 Busy\r\n", .fault = FAULT_RESET))->url);
    SET(client, FAILONERROR, 1L);
    must_int(client_perform(client), CURLE_RECV_ERROR);
}

TransferScenario(transparency, a_resumed_post_skips_its_input_once)
{
    struct server *server = SERVE(BUSY_503, BUSY_503, OK_200);
    client = client_new(server->url);
    client_header(client, "Idempotency-Key: 1");
    SET(client, READDATA, fmemopen((char[]){"012345"}, 6, "r"));
    SET(client, POSTFIELDS, "012345");
    SET(client, POSTFIELDSIZE, 6L);
    SET(client, RESUME_FROM, 4L);
    /* Newer libcurl refuses the combination, or has no such quirk. */
    must(client_perform(client) != CURLE_READ_ERROR);
}

static size_t read_and_set_next_input(char *into, size_t size, size_t count, void *text)
{
    (void)size, (void)count;
    SET(client, READDATA, "y");
    *into = *(const char *)text;
    return 1;
}

TransferScenario(transparency, new_read_data_waits_for_the_next_request)
{
    struct server *server = SERVE(OK_200);
    client = client_new(server->url);
    SET(client, UPLOAD, 1L);
    SET(client, INFILESIZE, 3L);
    SET(client, READFUNCTION, read_and_set_next_input);
    SET(client, READDATA, "x");
    must_int(client_perform(client), CURLE_OK);
    must_str(server_request(server, 0)->body.data, "xxx");
}

TransferScenario(transparency, dropped_trailers_add_no_header_size)
{
    const struct step busy = {.status = 503, .chunked = true, .trailers = "Late: 1\r\n"};
    client = client_new(SERVE(busy, OK_200)->url);
    must_int(client_perform(client), CURLE_OK);
    must_int(client_long(client, CURLINFO_HEADER_SIZE), strlen(OK_200_HEAD));
}

static curlioerr rewind_file(CURL *easy, int command, void *file)
{
    (void)easy, (void)command;
    return fseek(file, 0, SEEK_SET) ? CURLIOE_FAILRESTART : CURLIOE_OK;
}

static size_t read_and_offer_rewind(char *into, size_t size, size_t count, void *file)
{
    SET(client, IOCTLFUNCTION, rewind_file);
    SET(client, IOCTLDATA, file);
    return fread(into, size, count, file);
}

TransferScenario(transparency, a_rewind_offered_late_is_followed)
{
    need_libcurl(7, 71);
    const struct step moved = {.status = 307, .headers = "Location: /next\r\n"};
    struct server *server = SERVE(moved, BUSY_503, OK_200);
    client = client_new(server->url);
    SET(client, FOLLOWLOCATION, 1L);
    SET(client, UPLOAD, 1L);
    SET(client, READFUNCTION, read_and_offer_rewind);
    SET(client, READDATA, fmemopen((char[]){"abc"}, 3, "r"));
    must_int(client_perform(client), CURLE_OK);
    must_int(client_status(client), 200);
    must_str(server_request(server, 2)->body.data, "abc");
}

static int count_progress(void *calls, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d)
{
    (void)a, (void)b, (void)c, (void)d;
    ++*(int *)calls;
    return 0;
}

TransferScenario(transparency, clearing_the_old_progress_callback_keeps_the_new,
                 .config = FAST "stall_timeout = 1m\n")
{
    int calls = 0;
    client = client_new(SERVE(OK_200)->url);
    SET(client, XFERINFOFUNCTION, count_progress);
    SET(client, XFERINFODATA, &calls);
    SET(client, PROGRESSFUNCTION, NULL);
    SET(client, NOPROGRESS, 0L);
    must_int(client_perform(client), CURLE_OK);
    must_at_least(calls, 1);
}

static size_t refuse_line(char *data, size_t size, size_t count, void *bytes)
{
    collect_bytes(data, size, count, bytes);
    return 0;
}

TransferScenario(transparency, a_refused_line_is_not_offered_again)
{
    need_libcurl(7, 76);
    client = client_new(SERVE(STEP(.status = 404))->url);
    SET(client, FAILONERROR, 1L);
    SET(client, HEADERFUNCTION, refuse_line);
    must_int(client_perform(client), CURLE_WRITE_ERROR);
    must_str(client->headers.data, "HTTP/1.1 404 Status\r\n");
}

static size_t take_one_line(char *data, size_t size, size_t count, void *bytes)
{
    SET(client, HEADERFUNCTION, NULL);
    SET(client, HEADERDATA, NULL);
    return collect_bytes(data, size, count, bytes);
}

TransferScenario(transparency, a_reply_stays_seen_once_the_header_callback_is_gone)
{
    struct server *server = SERVE(STEP(.body = "whole", .fault = FAULT_CLOSE), OK_200);
    client = client_new(server->url);
    SET(client, HEADERFUNCTION, take_one_line);
    must_int(client_perform(client), CURLE_PARTIAL_FILE);
    must_int(server_count(server), 1);
}
