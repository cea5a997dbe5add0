/* Transfers of more than one exchange: redirects, authentication and proxies. */
#include "tests/support/scenario.h"

#define TUNNEL STEP(.tunnel = true)
#define TUNNEL_HEAD "HTTP/1.1 200 Connection established\r\n\r\n"
#define CHALLENGE_401                                                                              \
    STEP(.status = 401, .headers = "WWW-Authenticate: Basic realm=\"r\"\r\n", .body = "who?")
#define CHALLENGE_407 STEP(.status = 407, .headers = "Proxy-Authenticate: Basic realm=\"r\"\r\n")

static struct step redirect_to(int status, const char *location)
{
    return STEP(.status = status, .headers = text_of("Location: %s\r\n", location));
}

static struct client *following(const struct server *server)
{
    struct client *client = client_new(server->url);
    SET(client, FOLLOWLOCATION, 1L);
    return client;
}

static struct client *with_password(const struct server *server)
{
    struct client *client = client_new(server->url);
    SET(client, USERPWD, "user:password");
    SET(client, HTTPAUTH, CURLAUTH_ANY);
    return client;
}

static struct client *tunnelling(const struct server *proxy, const struct server *server)
{
    struct client *client = client_new(server->url);
    SET(client, PROXY, proxy->url);
    SET(client, HTTPPROXYTUNNEL, 1L);
    return client;
}

TransferScenario(redirects, a_retry_starts_from_the_first_url)
{
    struct server *target = SERVE(BUSY_503, OK_200), *first = SERVE(redirect_to(302, target->url));
    struct client *client = following(first);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "ok");
    must_int(occurrences(client->headers.data, "HTTP/1.1 302"), 2);
    must_lack(client->headers.data, "X-Failed");
    must_int(server_count(first), 2);
    must_str(logged("retry", "origin"), first->url);
}

TransferScenario(redirects, a_dead_target_is_retried)
{
    const char *dead = text_of("http://127.0.0.1:%d", reserve_port());
    struct client *client = following(SERVE(redirect_to(302, dead), OK_200));
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "ok");
}

Scenario(redirects, one_that_is_not_followed_is_the_final_reply)
{
    struct step cut = redirect_to(302, "/next");
    cut.body = "moved";
    cut.fault = FAULT_CLOSE;
    struct server *server = SERVE(cut, OK_200);
    must_int(client_perform(client_new(server->url)), CURLE_PARTIAL_FILE);
    must_int(server_count(server), 1);
}

static size_t refuse_location(char *data, size_t size, size_t count, void *unused)
{
    (void)unused;
    return strncmp(data, "Location", 8) == 0 ? 0 : size * count;
}

TransferScenario(redirects, the_program_can_refuse_one)
{
    struct server *target = SERVE(OK_200);
    struct client *client = following(SERVE(BUSY_503, redirect_to(302, target->url)));
    SET(client, HEADERFUNCTION, refuse_location);
    must_int(client_perform(client), CURLE_WRITE_ERROR);
    must_int(server_count(target), 0);
}

Scenario(redirects, a_post_that_became_a_get_is_still_a_post)
{
    struct server *server = SERVE(redirect_to(303, "/next"), BUSY_503, OK_200);
    struct client *client = following(server);
    SET(client, POSTFIELDS, "pay");
    must_int(client_perform(client), CURLE_OK);
    must_int(server_count(server), 2);
    must_str(logged("abort", "reason"), "not_idempotent");
    must_str(logged("abort", "method"), "POST");
}

Scenario(redirects, a_keyed_post_starts_again_with_its_body)
{
    struct server *server = SERVE(redirect_to(302, "/next"), BUSY_503, OK_200);
    struct client *client = following(server);
    SET(client, POSTFIELDS, "pay");
    client_header(client, "Idempotency-Key: 1");
    must_int(client_perform(client), CURLE_OK);
    if (libcurl_at_least(7, 71)) {
        must_str(server_request(server, 2)->head, server_request(server, 0)->head);
        must_str(server_request(server, 2)->body.data, "pay");
    } else {
        must_str(logged("abort", "reason"), "not_replayable");
    }
}

Scenario(redirects, an_automatic_referer_does_not_leak_into_the_retry)
{
    struct server *server = SERVE(redirect_to(302, "/next"), BUSY_503, OK_200);
    struct client *client = following(server);
    SET(client, AUTOREFERER, 1L);
    must_int(client_perform(client), CURLE_OK);
    must_str(server_request(server, 2)->head, server_request(server, 0)->head);
}

TransferScenario(auth, an_answered_challenge_is_no_failure)
{
    struct client *client = with_password(SERVE(CHALLENGE_401, OK_200));
    must_int(client_perform(client), CURLE_OK);
    must_int(occurrences(client->headers.data, "HTTP/1.1 401"), 1);
    must_str(client->body.data, "ok");
    must_str(logged_text(), "");
}

TransferScenario(auth, a_failure_after_the_challenge_is_retried)
{
    struct client *client = with_password(SERVE(CHALLENGE_401, BUSY_503, OK_200));
    must_int(client_perform(client), CURLE_OK);
    must_lack(client->headers.data, "X-Failed");
    must_str(client->body.data, "ok");
    must_str(logged("retry", "status"), "503");
    must_int(logged_count("abort"), 0);
}

TransferScenario(auth, a_reset_after_the_challenge_is_retried)
{
    struct step closing = CHALLENGE_401;
    closing.headers = text_of("%sConnection: close\r\n", closing.headers);
    struct client *client = with_password(SERVE(closing, RESET, OK_200));
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "ok");
    must_str(logged("retry", "class"), "transient");
}

TransferScenario(auth, a_wrong_password_is_tried_once)
{
    struct server *server = SERVE(CHALLENGE_401);
    struct client *client = with_password(server);
    must_int(client_perform(client), CURLE_OK);
    must_int(occurrences(client->headers.data, "HTTP/1.1 401"), 2);
    must_str(client->body.data, "who?");
    must_int(server_count(server), 2);
    must_str(logged("abort", "status"), "401");
}

TransferScenario(proxies, a_plain_proxys_failure_is_retried)
{
    struct server *proxy = SERVE(STEP(.status = 502, .body = "no route"), OK_200);
    const char *url = text_of("http://127.0.0.1:%d", reserve_port());
    struct client *client = client_new(url);
    SET(client, PROXY, proxy->url);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "ok");
    must_str(logged("retry", "origin"), url);
}

TransferScenario(proxies, an_accepted_connect_is_not_the_reply)
{
    need_libcurl(7, 79); /* 7.68 itself takes a tunnel that closes in silence for a success */
    struct client *client = tunnelling(SERVE(TUNNEL), SERVE(DROP, BUSY_503, OK_200));
    must_int(client_perform(client), CURLE_OK);
    must_str(client->headers.data, TUNNEL_HEAD TUNNEL_HEAD OK_200_HEAD);
    must_str(client->body.data, "ok");
}

TransferScenario(proxies, a_refused_connect_is_hidden_and_its_wait_kept)
{
    struct server *proxy = SERVE(STEP(.status = 503, .headers = "Retry-After: 0.2\r\n"), TUNNEL);
    struct client *client = tunnelling(proxy, SERVE(OK_200));
    must_int(client_perform(client), CURLE_OK);
    must_str(client->headers.data, TUNNEL_HEAD OK_200_HEAD);
    must_str(logged("retry", "status"), "503");
    must_at_least(server_gap_ms(proxy, 1), 200);
}

TransferScenario(proxies, a_forbidden_connect_is_final)
{
    struct server *proxy = SERVE(STEP(.status = 403));
    struct client *client = tunnelling(proxy, SERVE(OK_200));
    must(client_perform(client) != CURLE_OK);
    must_str(client->headers.data, "HTTP/1.1 403 Status\r\nContent-Length: 0\r\n\r\n");
    must_int(client_long(client, CURLINFO_HTTP_CONNECTCODE), 403);
    must_int(server_count(proxy), 1);
    must_str(logged("abort", "reason"), "persistent");
}

Scenario(proxies, suppressed_connect_heads_stay_suppressed_and_still_decide)
{
    struct server *proxy = SERVE(BUSY_503, STEP(.status = 403));
    struct client *client = tunnelling(proxy, SERVE(OK_200));
    SET(client, SUPPRESS_CONNECT_HEADERS, 1L);
    must(client_perform(client) != CURLE_OK);
    must_str(client->headers.data, "");
    must_int(server_count(proxy), 2);
    must_str(logged("abort", "status"), "403");
}

TransferScenario(proxies, a_proxys_challenge_is_no_failure)
{
    struct client *client = tunnelling(SERVE(CHALLENGE_407, TUNNEL), SERVE(BUSY_503, OK_200));
    SET(client, PROXYUSERPWD, "user:password");
    SET(client, PROXYAUTH, CURLAUTH_ANY);
    must_int(client_perform(client), CURLE_OK);
    must_contain(client->headers.data, "HTTP/1.1 407");
    must_str(client->body.data, "ok");
    must_str(logged("retry", "status"), "503");
    must_int(logged_count("abort"), 0);
}

Scenario(proxies, an_unanswered_challenge_is_final)
{
    struct server *proxy = SERVE(CHALLENGE_407);
    must(client_perform(tunnelling(proxy, SERVE(OK_200))) != CURLE_OK);
    must_int(server_count(proxy), 1);
    must_str(logged("abort", "status"), "407");
}
