/* Every kind of request body is the same bytes on every attempt, or there is no retry. */
#define CURL_DISABLE_DEPRECATION /* programs still use the ioctl callback */
#include "tests/e2e/upload.h"

static struct client *put(const struct server *server, curl_off_t size)
{
    struct client *client = client_new(server->url);
    SET(client, UPLOAD, 1L);
    SET(client, INFILESIZE_LARGE, size);
    return client;
}

static struct client *put_source(const struct server *server, struct source *source,
                                 curl_off_t size)
{
    struct client *client = put(server, size);
    SET(client, READFUNCTION, read_source);
    SET(client, READDATA, source);
    return client;
}

static struct client *put_seekable(const struct server *server, struct source *source,
                                   curl_off_t size)
{
    struct client *client = put_source(server, source, size);
    SET(client, SEEKFUNCTION, seek_source);
    SET(client, SEEKDATA, source);
    return client;
}

static FILE *open_body_after(const char *prefix)
{
    FILE *file = fopen(rig_path("body"), "w+e");
    must(file);
    fputs(prefix, file);
    fwrite(pattern_bytes(BODY_BYTES).data, 1, BODY_BYTES, file);
    must_int(fseek(file, (long)strlen(prefix), SEEK_SET), 0);
    return file;
}

TransferScenario(bodies, a_callback_is_read_once)
{
    const curl_off_t sizes[] = {BODY_BYTES, -1};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct server *server = SERVE(RESET, BUSY_503, OK_200);
        struct source *source = new_source();
        must_recover(put_source(server, source, sizes[i]), server, 3);
        must_int(source->bytes_given, BODY_BYTES);
    }
}

Scenario(bodies, a_post_from_a_callback_is_replayed)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    struct client *client = client_new(server->url);
    SET(client, POST, 1L);
    SET(client, POSTFIELDSIZE, (long)BODY_BYTES);
    SET(client, READFUNCTION, read_source);
    SET(client, READDATA, new_source());
    client_header(client, "Idempotency-Key: 1");
    must_recover(client, server, 2);
}

Scenario(bodies, copied_fields_need_no_record, .config = SMALL_LIMIT)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    struct client *client = client_new(server->url);
    SET(client, POSTFIELDSIZE, (long)BODY_BYTES);
    SET(client, COPYPOSTFIELDS, pattern_bytes(BODY_BYTES).data);
    client_header(client, "Idempotency-Key: 1");
    must_recover(client, server, 2);
}

Scenario(bodies, a_callback_that_takes_over_from_copied_fields_is_replayed)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    struct client *client = client_new(server->url);
    SET(client, COPYPOSTFIELDS, "short");
    SET(client, POSTFIELDSIZE, (long)BODY_BYTES); /* libcurl drops its copy */
    SET(client, READFUNCTION, read_source);
    SET(client, READDATA, new_source());
    client_header(client, "Idempotency-Key: 1");
    must_recover(client, server, 2);
}

static size_t add_key_to_list(char *data, size_t size, size_t count, void *client)
{
    (void)data;
    if (!((struct client *)client)->request_headers->next)
        curl_slist_append(((struct client *)client)->request_headers, "Idempotency-Key: next");
    return size * count;
}

/* It began without a key, so its body was not recorded. */
Scenario(bodies, a_key_that_joins_the_list_late_does_not_send_a_spent_stream)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    struct client *client = client_new(server->url);
    SET(client, POST, 1L);
    SET(client, READFUNCTION, read_source);
    SET(client, READDATA, new_source());
    client_header(client, "Expect: 100-continue");
    SET(client, HEADERFUNCTION, add_key_to_list);
    SET(client, HEADERDATA, client);
    must_int(client_perform(client), CURLE_OK);
    must_int(client_status(client), 503);
    must_int(server_count(server), 1);
}

Scenario(bodies, a_key_that_joins_the_list_late_does_not_repeat_fields)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    struct client *client = client_new(server->url);
    SET(client, POSTFIELDS, "amount=1");
    client_header(client, "Expect: 100-continue");
    SET(client, HEADERFUNCTION, add_key_to_list);
    SET(client, HEADERDATA, client);
    must_int(client_perform(client), CURLE_OK);
    must_int(client_status(client), 503);
    must_int(server_count(server), 1);
}

LoopScenario(bodies, a_key_rewritten_during_the_wait_is_not_sent)
{
    struct server *server = SERVE(BUSY_FOR(3), OK_200);
    struct loop *loop = loop_new(current_driver);
    struct client *client = client_in_loop(loop, server->url);
    SET(client, POSTFIELDS, "amount=1");
    client_header(client, "Idempotency-Key: 1");
    wait_until((loop_turn(loop, 0), logged_count("retry")));
    *strchr(client->request_headers->data, '1') = '2';
    loop_run(loop);
    must_int(loop_result(loop, client->easy), CURLE_SEND_FAIL_REWIND);
    must_int(server_count(server), 1);
}

TransferScenario(bodies, a_half_read_body_is_replayed_and_then_read_on)
{
    struct server *server = SERVE(STEP(.status = 503, .early = true), OK_200);
    struct client *client = put_source(server, new_source(), BODY_BYTES);
    client_header(client, "Expect:");
    SET(client, MAX_SEND_SPEED_LARGE, (curl_off_t)(10 * BODY_BYTES));
    must_recover(client, server, 2);
}

TransferScenario(bodies, an_unread_body_needs_no_replay, .config = SMALL_LIMIT)
{
    struct server *server = SERVE(STEP(.status = 503, .early = true), OK_200);
    struct client *client = put_source(server, new_source(), BODY_BYTES);
    client_header(client, "Expect: 100-continue");
    SET(client, EXPECT_100_TIMEOUT_MS, (long)PATIENCE_MS);
    must_recover(client, server, 2);
}

TransferScenario(bodies, a_pipe_is_replayed)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    struct client *client = put(server, -1);
    SET(client, READDATA, fopen(new_pipe(), "re"));
    must_recover(client, server, 2);
}

Scenario(bodies, a_pipe_past_the_limit_is_not, .config = SMALL_LIMIT)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    struct client *client = put(server, -1);
    SET(client, READDATA, fopen(new_pipe(), "re"));
    must_not_replay(client, server);
}

Test(bodies, curl_replays_its_standard_input)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    struct bytes input = pattern_bytes(BODY_BYTES);
    must_str(RUN_WITH(ARGV("curl", "-qs", "-T", "-", server->url), .input = input)->out.data, "ok");
    must(bytes_equal(server_request(server, 1)->body, input));
}

TransferScenario(bodies, a_large_file_goes_back_to_where_it_began, .config = SMALL_LIMIT)
{
    struct server *server = SERVE(BUSY_503, BUSY_503, OK_200);
    struct client *client = put(server, -1);
    SET(client, READDATA, open_body_after("skipped"));
    must_recover(client, server, 3);
}

TransferScenario(bodies, a_large_callback_is_rewound_by_its_seek, .config = SMALL_LIMIT)
{
    struct server *server = SERVE(BUSY_503, BUSY_503, OK_200);
    must_recover(put_seekable(server, new_source(), BODY_BYTES), server, 3);
}

Scenario(bodies, a_large_callback_with_no_seek_is_not_retried, .config = SMALL_LIMIT)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    must_not_replay(put_source(server, new_source(), -1), server);
}

TransferScenario(bodies, a_failed_seek_leaves_the_failure_whole, .config = SMALL_LIMIT)
{
    const int results[] = {CURL_SEEKFUNC_FAIL, CURL_SEEKFUNC_CANTSEEK};
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        struct server *server = SERVE(BUSY_503, OK_200);
        struct source *source = new_source();
        source->seek_result = results[i];
        logged_forget();
        must_not_replay(put_seekable(server, source, BODY_BYTES), server);
    }
}

TransferScenario(bodies, other_bytes_after_a_seek_never_complete_a_request, .config = SMALL_LIMIT)
{
    const curl_off_t sizes[] = {BODY_BYTES, -1};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct server *server = SERVE(BUSY_503, OK_200);
        struct source *source = new_source();
        source->changes_on_seek = true;
        logged_forget();
        must_never_complete_another_body(put_seekable(server, source, sizes[i]), server);
    }
}

Scenario(bodies, a_seek_to_before_the_start_never_completes_a_request, .config = SMALL_LIMIT)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    struct source *source = new_source();
    source->offset = 7;
    must_never_complete_another_body(put_seekable(server, source, BODY_BYTES - 7), server);
}

TransferScenario(bodies, libcurls_own_rewind_works_within_each_attempt)
{
    need_libcurl(7, 71);
    struct step moved = {.status = 307, .headers = "Location: /next\r\n"};
    struct server *server = SERVE(moved, BUSY_503, moved, OK_200);
    struct client *client = put_seekable(server, new_source(), BODY_BYTES);
    SET(client, FOLLOWLOCATION, 1L);
    must_recover(client, server, 4);

    server = SERVE(moved, BUSY_503, moved, OK_200);
    client = put(server, BODY_BYTES);
    SET(client, READDATA, open_body_after(""));
    SET(client, FOLLOWLOCATION, 1L);
    must_recover(client, server, 4);
}

TransferScenario(bodies, an_authentication_round_rewinds_within_each_attempt, .config = SMALL_LIMIT)
{
    need_libcurl(7, 71); /* before, the round counts as a redirect */
    struct step challenge = {.status = 401, .headers = "WWW-Authenticate: Basic realm=\"r\"\r\n"};
    struct server *server = SERVE(challenge, BUSY_503, OK_200);
    struct client *client = put_seekable(server, new_source(), BODY_BYTES);
    SET(client, USERPWD, "user:password");
    SET(client, HTTPAUTH, CURLAUTH_ANY);
    must_recover(client, server, 3);
}

Scenario(bodies, a_rewind_left_over_from_a_redirect_does_not_move_the_start)
{
    need_libcurl(7, 71);
    struct step dead_end = {
        .status = 307, .headers = text_of("Location: http://127.0.0.1:%d\r\n", reserve_port())};
    struct server *server = SERVE(dead_end, OK_200);
    struct client *client = put(server, -1);
    SET(client, READDATA, open_body_after("skipped"));
    SET(client, FOLLOWLOCATION, 1L);
    must_recover(client, server, 2);
}

Scenario(bodies, a_retry_survives_libcurls_own_resend_on_a_dead_connection)
{
    struct server *server = SERVE(BUSY_503, DROP, OK_200);
    must_recover(put_source(server, new_source(), BODY_BYTES), server, 3);
}

static curlioerr restart_source(CURL *easy, int command, void *source)
{
    (void)easy;
    must_int(command, CURLIOCMD_RESTARTREAD);
    return seek_source(source, 0, SEEK_SET) == CURL_SEEKFUNC_OK ? CURLIOE_OK : CURLIOE_FAILRESTART;
}

Scenario(bodies, libcurls_own_rewind_still_reaches_the_ioctl_callback)
{
    struct server *server = SERVE(STEP(.status = 307, .headers = "Location: /next\r\n"), OK_200);
    struct source *source = new_source();
    struct client *client = put_source(server, source, BODY_BYTES);
    SET(client, IOCTLFUNCTION, restart_source);
    SET(client, IOCTLDATA, source);
    SET(client, FOLLOWLOCATION, 1L);
    must_recover(client, server, 2);
}

Scenario(bodies, the_next_transfer_sends_its_own_body)
{
    struct server *server = SERVE(BUSY_503, OK_200, BUSY_503, OK_200);
    struct source *source = new_source();
    struct client *client = put_source(server, source, -1);
    must_recover(client, server, 2);
    *source = (struct source){.content = {.data = "second", .size = 6}};
    must_int(client_perform(client), CURLE_OK);
    must_str(server_request(server, 3)->body.data, "second");
}

static size_t abort_reading(char *buffer, size_t size, size_t count, void *unused)
{
    (void)buffer, (void)size, (void)count, (void)unused;
    return CURL_READFUNC_ABORT;
}

TransferScenario(bodies, the_programs_own_abort_is_passed_on)
{
    struct client *client = put(SERVE(OK_200), -1);
    SET(client, READFUNCTION, abort_reading);
    must_int(client_perform(client), CURLE_ABORTED_BY_CALLBACK);
    must_str(logged_text(), "");
}

static size_t read_with_one_pause(char *buffer, size_t size, size_t count, void *context)
{
    static bool has_paused;
    const struct source *source = context;
    if (has_paused || !source->offset)
        return read_source(buffer, size, count, context);
    has_paused = true;
    return CURL_READFUNC_PAUSE;
}

Scenario(bodies, a_pause_is_not_recorded)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    struct source *source = new_source();
    struct client *client = put_source(server, source, -1);
    SET(client, READFUNCTION, read_with_one_pause);
    struct loop *loop = loop_new(DRIVER_WAIT);
    loop_add(loop, client->easy);
    while (!source->offset)
        loop_turn(loop, PATIENCE_MS);
    while (loop->running) {
        loop_run_for(loop, 20);
        curl_easy_pause(client->easy, CURLPAUSE_CONT);
    }
    must_int(loop_result(loop, client->easy), CURLE_OK);
    must(bytes_equal(server_request(server, 1)->body, source->content));
}
