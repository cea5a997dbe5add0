/* When a cut download is continued, how it is asked for, and what ends the trying. */
#include "tests/e2e/resume.h"

#define REDIRECT(location) STEP(.status = 302, .headers = text_of("Location: %s\r\n", location))

static const char *if_range_of(struct server *server, size_t request)
{
    return received_header(server_request(server, request), "If-Range");
}

static struct client *following(const struct server *server)
{
    struct client *client = client_new(server->url);
    SET(client, FOLLOWLOCATION, 1L);
    return client;
}

TransferScenario(resume, a_cut_is_continued_by_range)
{
    struct server *server = SERVE(RANGED(CUT_AT(1000)), RANGED(CUT_AT(500)), RANGED());
    must_download(client_new(server->url));
    must_str(range_of(server, 0), NULL);
    must_str(range_of(server, 1), "bytes=1000-");
    must_str(range_of(server, 2), "bytes=1500-");
    must_str(if_range_of(server, 2), V1);
    must_str(logged("retry", "offset"), "1000,1500");
    must_str(logged("recovered", "attempts"), "3");
}

TransferScenario(resume, so_is_one_at_either_end_or_in_chunks)
{
    const struct step cuts[] = {
        RANGED(CUT_AT(0)),
        RANGED(CUT_AT(FILE_BYTES - 1)),
        RANGED(CUT_AT(1000), .chunked = true),
        RANGED(.fault = FAULT_RESET, .fault_after = 1000),
    };
    for (size_t i = 0; i < COUNT_OF(cuts); i++)
        must_download(client_new(SERVE(cuts[i], RANGED(.chunked = cuts[i].chunked))->url));
}

TransferScenario(resume, a_stall_is_continued, .config = FAST "stall_timeout = 1s\n")
{
    must_download(client_new(SERVE(RANGED(.fault = FAULT_HANG, .fault_after = 1), RANGED())->url));
    must_str(logged("retry", "class"), "timeout");
}

TransferScenario(resume, failures_in_between_stay_hidden)
{
    const struct step early_hints = {.raw = "HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n",
                                     .fault = FAULT_CLOSE};
    struct server *server = SERVE(RANGED(CUT_AT(1000)), BUSY_503, RESET, early_hints, RANGED());
    struct client *client = client_new(server->url);
    SET(client, FORBID_REUSE, 1L);
    must_download(client);
    must_int(occurrences(client->headers.data, "HTTP/"), 1);
    must_str(logged("retry", "offset"), "1000,1000,1000,1000");
    must_str(range_of(server, 4), "bytes=1000-");
}

static struct server *_Atomic going_down;

static struct step go_down(const struct received *request, void *unused)
{
    (void)request, (void)unused;
    listener_stop(&going_down->listener);
    return RANGED(CUT_AT(1000));
}

static void *come_back_after_a_refusal(void *unused)
{
    wait_until(strstr(logged("retry", "code"), "18,7"));
    SERVE_WITH(STEPS(RANGED()), .port = going_down->port);
    return unused;
}

TransferScenario(resume, so_does_a_refused_connection, .config = FAST "attempts = 20\n")
{
    going_down = SERVE_WITH(.pick = go_down);
    in_background(come_back_after_a_refusal, NULL);
    must_download(client_new(going_down->url));
}

TransferScenario(resume, an_old_date_is_a_validator)
{
    struct server *server = SERVE(SERVED(.last_modified = OLD_DATE, .ranges = true, CUT_AT(1000)),
                                  SERVED(.last_modified = OLD_DATE, .ranges = true));
    must_download(client_new(server->url));
    must_str(if_range_of(server, 1), OLD_DATE);
}

TransferScenario(resume, without_a_strong_validator_nothing_is_asked)
{
    const struct step cuts[] = {
        SERVED(.ranges = true, CUT_AT(1000)),
        SERVED(.etag = "W/" V1, .ranges = true, CUT_AT(1000)),
        SERVED(.last_modified = OLD_DATE, .headers = "Date: Sun, 06 Nov 1994 08:50:36 GMT\r\n",
               .ranges = true, CUT_AT(1000)),
    };
    for (size_t i = 0; i < COUNT_OF(cuts); i++) {
        struct server *server = SERVE(cuts[i]);
        must_stay_cut(client_new(server->url), 1000);
        must_int(server_count(server), 1);
    }
    must_str(logged("abort", "reason"), "delivered,delivered,delivered");
}

TransferScenario(resume, only_a_get_is_continued)
{
    struct server *server = SERVE(RANGED(CUT_AT(1000)), RANGED());
    struct client *client = client_new(server->url);
    SET(client, POSTFIELDS, "query");
    client_header(client, "Idempotency-Key: 1");
    must_stay_cut(client, 1000);
    must_int(server_count(server), 1);
}

Scenario(resume, it_can_be_switched_off, .config = FAST "resume = no\n")
{
    must_stay_cut(client_new(SERVE(RANGED(CUT_AT(1000)), RANGED())->url), 1000);
    must_str(logged("abort", "reason"), "delivered");
}

Scenario(resume, observing_only_says_so, .config = FAST "mode = observe\n")
{
    must_stay_cut(client_new(SERVE(RANGED(CUT_AT(1000)), RANGED())->url), 1000);
    must_str(logged("would_retry", "offset"), "1000");
}

#define PARTIAL(range, ...)                                                                        \
    STEP(.status = 206, .headers = "Content-Range: bytes " range "\r\n", __VA_ARGS__)

TransferScenario(resume, any_other_answer_leaves_the_original_error)
{
    const struct step answers[] = {
        SERVED(.etag = "\"v2\"", .ranges = true),
        SERVED(.etag = "W/" V1),
        SERVED(),
        SERVED(.etag = V1, .headers = "Content-Encoding: gzip\r\n"),
        SERVED(.etag = V1, .unframed = true),
        STEP(.etag = V1, .body_size = FILE_BYTES + 1),
        STEP(.etag = V1, .body_size = 1000),
        STEP(.etag = V1, .body_size = 500, .chunked = true),
        PARTIAL("999-299999/300000", .etag = V1, .body_size = 299001),
        PARTIAL("1001-299999/300000", .etag = V1, .body_size = 298999),
        PARTIAL("1000-299999/300001", .etag = V1, .body_size = 299000),
        PARTIAL("1000-299999/*", .etag = V1, .body_size = 299000),
        PARTIAL("1000-299999/300000", .etag = "\"v2\"", .body_size = 299000),
        PARTIAL("1000-299999/300000", .body_size = 299000),
        STEP(.status = 206, .etag = V1, .body_size = 299000),
        STEP(.status = 204, .etag = V1),
        STEP(.status = 304, .etag = V1),
        STEP(.status = 302, .headers = "Location: /elsewhere\r\n", .body = "moved"),
        STEP(.status = 401, .headers = "WWW-Authenticate: Basic\r\n", .body = "who?"),
        STEP(.status = 404, .body = "gone"),
        STEP(.status = 416, .body = "no such range"),
    };
    for (size_t i = 0; i < 2 * COUNT_OF(answers); i++) {
        struct server *server = SERVE(RANGED(CUT_AT(1000)), answers[i / 2]);
        struct client *client = client_new(server->url);
        SET(client, FAILONERROR, (long)(i % 2));
        must_stay_cut(client, 1000);
        must_contain(client->error, "299000");
        must_int(server_count(server), 2);
        must_str(logged("abort", "reason"), "delivered");
        logged_forget();
    }
}

TransferScenario(resume, a_short_range_is_followed_by_the_next)
{
    struct server *server =
        SERVE(RANGED(CUT_AT(1000)),
              PARTIAL("1000-1999/300000", .etag = V1, .body = pattern_bytes(2000).data + 1000,
                      .body_size = 1000),
              RANGED());
    must_download(client_new(server->url));
    must_str(range_of(server, 2), "bytes=2000-");
}

TransferScenario(resume, a_server_without_ranges_is_read_again)
{
    must_download(
        client_new(SERVE(SERVED(.etag = V1, CUT_AT(5000)), SERVED(.etag = V1, CUT_AT(100)),
                         SERVED(.etag = V1, CUT_AT(9000)), SERVED(.etag = V1))
                       ->url));
    must_str(logged("retry", "offset"), "5000,5000,9000");
}

TransferScenario(resume, but_not_on_a_date_alone)
{
    struct server *server =
        SERVE(SERVED(.last_modified = OLD_DATE, CUT_AT(1000)), SERVED(.last_modified = OLD_DATE));
    must_stay_cut(client_new(server->url), 1000);
}

TransferScenario(resume, a_redirect_may_change_only_the_query)
{
    struct client *client = following(SERVE(REDIRECT("/file?signature=1"), RANGED(CUT_AT(1000)),
                                            REDIRECT("/file?signature=2"), RANGED()));
    must_download(client);
    must_lack(client->headers.data, "signature=2");

    const char *others[] = {"/other", text_of("%s/file", SERVE(RANGED())->url)};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        must_stay_cut(following(SERVE(REDIRECT("/file"), RANGED(CUT_AT(1000)), REDIRECT(others[i]),
                                      RANGED())),
                      1000);
}

static struct step challenge_and_cut(const struct received *request, void *unused)
{
    (void)unused;
    if (!received_header(request, "Authorization"))
        return STEP(.status = 401, .headers = "WWW-Authenticate: Basic realm=\"files\"\r\n");
    return request->index == 1 ? RANGED(CUT_AT(1000)) : RANGED();
}

TransferScenario(resume, its_tunnel_and_auth_round_stay_hidden)
{
    struct server *server = SERVE_WITH(.pick = challenge_and_cut);
    struct server *proxy = SERVE(STEP(.tunnel = true));
    struct client *client = client_new(server->url);
    SET(client, PROXY, proxy->url);
    SET(client, HTTPPROXYTUNNEL, 1L);
    SET(client, HTTPAUTH, CURLAUTH_ANY);
    SET(client, USERPWD, "user:password");
    must_int(client_perform(client), CURLE_OK);
    must_int(client->body.size, FILE_BYTES);
    must_be_part_of_file(client->body, 0);
    must_int(occurrences(client->headers.data, "HTTP/"), 3);
    must_str(range_of(server, server_count(server) - 1), "bytes=1000-");
    must_str(range_of(proxy, 1), NULL);
}

static void must_continue_within(struct client *client, struct server *server, size_t first,
                                 size_t last)
{
    must_int(client_perform(client), CURLE_OK);
    must_int(client->body.size, last - first + 1);
    must_be_part_of_file(client->body, first);
    must_int(client_status(client), 206);
    must_int(client_offset(client, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T), client->body.size);
    const size_t count = server_count(server);
    must_str(range_of(server, count - 1), text_of("bytes=%zu-%zu", first + 100, last));
    must_int(occurrences(server_request(server, count - 1)->head, "\nRange:"), 1);
}

static struct step cut_every_other(const struct received *request, void *unused)
{
    (void)unused;
    return request->index % 2 ? RANGED() : RANGED(CUT_AT(100));
}

/* Twice each, since the second transfer needs the program's range back. */
TransferScenario(resume, the_programs_range_is_kept_however_it_was_set)
{
    struct server *server = SERVE_WITH(.pick = cut_every_other);
    struct client *option = client_new(server->url), *suffix = client_new(server->url);
    struct client *header = client_new(server->url), *offset = client_new(server->url);
    SET(option, RANGE, "5000-5999");
    SET(suffix, RANGE, "-700");
    client_header(header, "range: bytes=10-899");
    SET(offset, RESUME_FROM, 7000L);
    for (int round = 0; round < 2; round++) {
        must_continue_within(option, server, 5000, 5999);
        must_continue_within(suffix, server, FILE_BYTES - 700, FILE_BYTES - 1);
        must_continue_within(header, server, 10, 899);
        must_continue_within(offset, server, 7000, FILE_BYTES - 1);
    }
}

TransferScenario(resume, headway_restores_attempts_tokens_and_time,
                 .config = "[default]\nattempts = 2\nbudget = 1\nbudget_refill = 0\n"
                           "base_delay = 400ms\njitter = none\nmax_time = 1s\n")
{
    must_download(client_new(SERVE(RANGED(CUT_AT(65536)))->url));
    must_int(logged_count("retry"), 4);
}

TransferScenario(resume, less_than_64_kib_is_no_headway, .config = FAST "attempts = 2\n")
{
    must_stay_cut(client_new(SERVE(RANGED(CUT_AT(65536)), RANGED(CUT_AT(65535)))->url), 131071);
    must_str(logged("abort", "reason"), "attempts");
}

TransferScenario(resume, bytes_read_again_are_no_headway, .config = FAST "attempts = 3\n")
{
    struct server *server = SERVE(SERVED(.etag = V1, CUT_AT(100000)));
    must_stay_cut(client_new(server->url), 100000);
    must_int(server_count(server), 3);
}

TransferScenario(resume, an_empty_budget_ends_it, .config = FAST "budget = 1\nbudget_refill = 0\n")
{
    must_stay_cut(client_new(SERVE(RANGED(CUT_AT(1000)), BUSY_503)->url), 1000);
    must_str(logged("abort", "reason"), "budget");
}

TransferScenario(resume, headway_never_moves_the_programs_deadline,
                 .config = "[default]\nbase_delay = 1100ms\njitter = none\n")
{
    struct client *client = client_new(SERVE(RANGED(CUT_AT(65536)))->url);
    SET(client, TIMEOUT, 2L);
    must_int(client_perform(client), CURLE_PARTIAL_FILE);
    must_be_part_of_file(client->body, 0);
    must_str(logged("abort", "reason"), "deadline");
}

Test(resume, curl_writes_one_reply_into_a_pipe)
{
    const char *url = SERVE(RANGED(CUT_AT(70000)))->url;
    const struct bytes out = RUN("sh", "-c", "curl -qsi \"$0\" | cat", url)->out;
    const size_t head_bytes = (size_t)(strstr(out.data, "\r\n\r\n") + 4 - out.data);
    must_int(out.size, head_bytes + FILE_BYTES);
    must_be_part_of_file((struct bytes){.data = out.data + head_bytes, .size = FILE_BYTES}, 0);
}
