/* Which requests may be sent again, and what the program hears when a write may have happened. */
#include "tests/support/scenario.h"

#define REFUSAL(code) STEP(.status = (code), .headers = "X-Refused: yes\r\n", .body = "no")

static struct client *request(const struct server *server, const char *method, const char *header)
{
    struct client *client = client_new(server->url);
    SET(client, POSTFIELDS, "pay");
    SET(client, CUSTOMREQUEST, method);
    if (header)
        client_header(client, header);
    return client;
}

static struct client *keyed_post(const struct server *server)
{
    return request(server, NULL, "idempotency-KEY: k-1");
}

Scenario(writes, the_method_and_headers_decide)
{
    static const struct {
        const char *method, *header;
        int requests;
    } cases[] = {
        {NULL, NULL, 1},
        {"PATCH", NULL, 1},
        {"PURGE", NULL, 1},
        {"GET", NULL, 2},
        {"QUERY", NULL, 2},
        {"PUT", NULL, 2},
        {"DELETE", NULL, 2},
        {"PUT", "If-None-Match: *", 1},
        {"DELETE", "if-match: \"1\"", 1},
        {NULL, "Idempotency-Key: 1", 2},
        {"PATCH", "x-idempotency-key:1", 2},
        {NULL, "Idempotency-Key;", 1},
        {NULL, "Idempotency-Key:  ", 1},
        {NULL, "Not-Idempotency-Key: 1", 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct server *server = SERVE(BUSY_503, OK_200);
        client_perform(request(server, cases[i].method, cases[i].header));
        if (server_count(server) != (size_t)cases[i].requests)
            fail("case %zu took %zu requests", i, server_count(server));
    }
}

Scenario(writes, a_time_condition_counts_as_its_header)
{
    struct server *server = SERVE(BUSY_503, BUSY_503, OK_200);
    struct client *client = request(server, "PUT", NULL);
    SET(client, TIMEVALUE, 784111777L);
    SET(client, TIMECONDITION, (long)CURL_TIMECOND_IFUNMODSINCE);
    client_perform(client);
    must(received_header(server_request(server, 0), "If-Unmodified-Since"));
    must_str(logged("abort", "reason"), "not_idempotent");

    SET(client, TIMECONDITION, (long)CURL_TIMECOND_NONE);
    client_perform(client);
    must_int(server_count(server), 3);
}

/* Versions of libcurl disagree on what some orders of these options mean. */
Scenario(writes, no_order_of_options_doubles_a_post,
         .config = "[default]\nbase_delay = 0\nattempts = 2\nbudget = off\n")
{
    static const struct {
        CURLoption option;
        long value;
    } switches[] = {{CURLOPT_POST, 1},    {CURLOPT_POST, 0},    {CURLOPT_UPLOAD, 1},
                    {CURLOPT_UPLOAD, 0},  {CURLOPT_NOBODY, 1},  {CURLOPT_NOBODY, 0},
                    {CURLOPT_HTTPGET, 1}, {CURLOPT_HTTPGET, 0}, {CURLOPT_POSTFIELDS, 0}};
    const size_t kinds = COUNT_OF(switches);
    struct server *server = SERVE(STEP(.status = 503));
    struct client *client = client_plain(server->url);
    int posts = 0;
    for (size_t order = 0; order < kinds * kinds * kinds; order++) {
        curl_easy_reset(client->easy);
        SET(client, URL, server->url);
        for (size_t turn = 0, rest = order; turn < 3; turn++, rest /= kinds) {
            if (switches[rest % kinds].option == CURLOPT_POSTFIELDS)
                SET(client, POSTFIELDS, "");
            else
                curl_easy_setopt(client->easy, switches[rest % kinds].option,
                                 switches[rest % kinds].value);
        }
        SET(client, INFILESIZE, 0L);
        SET(client, POSTFIELDSIZE, 0L);
        size_t before = server_count(server);
        client_perform(client);
        if (strcmp(server_request(server, before)->method, "POST") != 0)
            continue;
        posts++;
        if (server_count(server) != before + 1)
            fail("order %zu sent its POST twice", order);
    }
    must_at_least(posts, 100);
}

TransferScenario(writes, a_keyless_post_is_sent_once_whatever_fails)
{
    struct step invited = {.status = 503, .headers = "x-should-retry: true\r\n"};
    const struct step failures[] = {BUSY_503, invited, RESET};
    for (size_t i = 0; i < COUNT_OF(failures); i++) {
        struct server *server = SERVE(failures[i], OK_200);
        client_perform(request(server, NULL, NULL));
        must_int(server_count(server), 1);
    }
    must_str(logged("abort", "reason"), "not_idempotent,not_idempotent,not_idempotent");
    must_str(logged("abort", "outcome"), "-,-,unknown");
}

TransferScenario(writes, a_keyed_post_is_sent_again_unchanged)
{
    struct server *server = SERVE(RESET, OK_200);
    must_int(client_perform(keyed_post(server)), CURLE_OK);
    must_str(server_request(server, 1)->head, server_request(server, 0)->head);
    must_str(server_request(server, 1)->body.data, "pay");
}

Scenario(writes, the_header_list_is_read_when_the_transfer_starts)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    struct client *client = request(server, NULL, "Accept: text/plain");
    must(curl_slist_append(client->request_headers, "Idempotency-Key: late"));
    must_int(client_perform(client), CURLE_OK);
    must_int(server_count(server), 2);
}

static void must_end_unknown(struct client *client, CURLcode code)
{
    logged_forget();
    must_int(client_perform(client), code);
    must_int(client_status(client), 0);
    must_str(client->headers.data, "");
    must_str(client->body.data, "");
    must_str(logged("abort", "outcome"), "unknown");
}

TransferScenario(unknown, a_conflict_waits_for_the_first_attempt)
{
    struct client *client = keyed_post(SERVE(RESET, REFUSAL(409), OK_200));
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "ok");
    must_str(logged("retry", "class"), "transient,transient");
}

TransferScenario(unknown, a_refusal_does_not_replace_it, .config = FAST "attempts = 2\n")
{
    must_end_unknown(keyed_post(SERVE(RESET, REFUSAL(409))), CURLE_RECV_ERROR);
    must_end_unknown(keyed_post(SERVE(RESET, REFUSAL(429))), CURLE_RECV_ERROR);
    must_end_unknown(keyed_post(SERVE(REFUSAL(502), REFUSAL(503))), CURLE_GOT_NOTHING);
    must_end_unknown(keyed_post(SERVE(REFUSAL(500), REFUSAL(429))), CURLE_GOT_NOTHING);
    must_end_unknown(request(SERVE(RESET, REFUSAL(404)), "DELETE", NULL), CURLE_RECV_ERROR);
    must_end_unknown(request(SERVE(DROP, REFUSAL(410)), "DELETE", NULL), CURLE_GOT_NOTHING);
}

TransferScenario(unknown, fail_on_error_does_not_give_the_refusal_away,
                 .config = FAST "attempts = 2\n")
{
    struct client *client = keyed_post(SERVE(RESET, REFUSAL(429)));
    SET(client, FAILONERROR, 1L);
    must_end_unknown(client, CURLE_RECV_ERROR);
    must_lack(client->error, "429");
}

static struct server *dying;

static bool stop_listening(struct wire *wire, const struct received *received, void *unused)
{
    (void)wire, (void)received, (void)unused;
    listener_stop(&dying->listener);
    return false;
}

TransferScenario(unknown, a_failure_to_connect_does_not_replace_it, .config = FAST "attempts = 2\n")
{
    dying = SERVE(STEP(.answer = stop_listening));
    struct client *client = keyed_post(dying);
    must_end_unknown(client, CURLE_GOT_NOTHING);
    must_lack(client->error, "connect to");
}

/* libcurl meets the closed connection, tries a new one, and reports only that it was refused. */
TransferScenario(unknown, a_server_that_dies_under_the_retry_does_not_replace_it)
{
    dying = SERVE(REFUSAL(502), STEP(.answer = stop_listening));
    must_end_unknown(keyed_post(dying), CURLE_GOT_NOTHING);
}

TransferScenario(unknown, a_failure_to_connect_behind_a_redirect_does_not_replace_it)
{
    need_libcurl(7, 71);
    dying = SERVE(STEP(.answer = stop_listening));
    const char *location = text_of("Location: %s\r\n", dying->url);
    struct client *client = keyed_post(SERVE(STEP(.status = 307, .headers = location)));
    SET(client, FOLLOWLOCATION, 1L);
    must_int(client_perform(client), CURLE_GOT_NOTHING);
    must_int(client_status(client), 0);
}

Scenario(unknown, the_dropped_reply_is_gone_from_getinfo_until_the_next_transfer,
         .config = FAST "attempts = 2\n")
{
    need_libcurl(7, 84);
    struct step typed = {.status = 429, .headers = "Content-Type: text/refusal\r\n"};
    struct client *client = keyed_post(SERVE(RESET, typed, REFUSAL(400)));
    must_end_unknown(client, CURLE_RECV_ERROR);
    const char *type = "unset";
    curl_easy_getinfo(client->easy, CURLINFO_CONTENT_TYPE, &type);
    must_str(type, NULL);
    struct curl_header *header;
    must(curl_easy_header(client->easy, "Content-Type", 0, CURLH_HEADER, -1, &header) != CURLHE_OK);
    must(!curl_easy_nextheader(client->easy, CURLH_HEADER, -1, NULL));

    must_int(client_perform(client), CURLE_OK);
    must_int(client_status(client), 400);
    must_int(curl_easy_header(client->easy, "X-Refused", 0, CURLH_HEADER, -1, &header), CURLHE_OK);
}

static void must_end_in(struct client *client, long status)
{
    must_int(client_perform(client), CURLE_OK);
    must_int(client_status(client), status);
    must_str(client->body.data, "no");
}

Scenario(unknown, other_answers_stand, .config = FAST "attempts = 2\n")
{
    must_end_in(keyed_post(SERVE(REFUSAL(409), OK_200)), 409);
    must_end_in(keyed_post(SERVE(BUSY_503, REFUSAL(429))), 429);
    must_end_in(keyed_post(SERVE(RESET, REFUSAL(402))), 402);
    must_end_in(request(SERVE(BUSY_503, REFUSAL(404)), "DELETE", NULL), 404);
    must_end_in(request(SERVE(RESET, REFUSAL(503)), "PUT", NULL), 503);
}
