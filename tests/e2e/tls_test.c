/* TLS and HTTP/2, through nginx and nghttpx in front of the fault server. */
#include "tests/support/peers.h"
#include "tests/support/scenario.h"

static struct client *trusting(const struct peer *peer, const char *path)
{
    need_http2();
    struct client *client = client_new(text_of("%s%s", peer->url, path));
    SET(client, CAINFO, peer->certificate);
    SET(client, HTTP_VERSION, (long)CURL_HTTP_VERSION_2TLS);
    return client;
}

TransferScenario(tls, a_failure_is_hidden_in_both_http_versions)
{
    const struct peer *peer = nghttpx_start(SERVE(BUSY_503, OK_200, BUSY_503, OK_200)->port);
    const long versions[] = {CURL_HTTP_VERSION_1_1, CURL_HTTP_VERSION_2_0};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        struct client *client = trusting(peer, "/");
        SET(client, HTTP_VERSION, versions[i]);
        must_int(client_perform(client), CURLE_OK);
        must_int(client_long(client, CURLINFO_HTTP_VERSION), versions[i]);
        must_int(occurrences(client->headers.data, "HTTP/"), 1);
        must_str(client->body.data, "ok");
    }
    must_str(logged("retry", "origin"), text_of("%s,%s", peer->url, peer->url));
}

TransferScenario(tls, a_bad_certificate_is_not_retried)
{
    /* With the first certificate moved away, the second server gets a new one. */
    must_int(rename(nginx_start("")->certificate, rig_path("trusted.pem")), 0);
    struct client *client = client_new(nginx_start("")->url);
    SET(client, CAINFO, rig_path("trusted.pem"));
    must(client_perform(client) != CURLE_OK);
    must_contain(client->error, "certificate");
    must_int(logged_count("retry"), 0);
    must_str(logged("abort", "code"), "60");
    must_str(logged("abort", "reason"), "persistent");
}

static void hang_up(struct wire *wire, void *unused)
{
    (void)unused;
    const char *hello;
    wire_read(wire, &hello, SIZE_MAX);
}

Scenario(tls, a_broken_handshake_is_tried_twice)
{
    static struct listener rude = {.serve = hang_up};
    listener_start(&rude);
    struct client *client = client_new(text_of("https://127.0.0.1:%d", rude.port));
    SET(client, SSL_VERIFYPEER, 0L); /* the machine may have no CA bundle */
    must_int(client_perform(client), CURLE_SSL_CONNECT_ERROR);
    must_str(logged("abort", "attempts"), "2");
}

TransferScenario(tls, a_tunnel_carries_the_retry)
{
    struct server *proxy = SERVE(STEP(.status = 502), STEP(.tunnel = true));
    struct client *client = trusting(nghttpx_start(SERVE(BUSY_503, OK_200)->port), "/");
    SET(client, PROXY, proxy->url);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "ok");
    must_str(logged("retry", "status"), "502,503");
}

/* nginx resets the stream for its status 444, and the fault server's 418 asks it to. */
static const struct peer *resetting_front(const struct server *server)
{
    return nginx_start(text_of("location / { proxy_pass %s; proxy_intercept_errors on; "
                               "error_page 418 = @reset; } location @reset { return 444; }",
                               server->url));
}

TransferScenario(http2, a_reset_stream_is_retried)
{
    struct client *client = trusting(resetting_front(SERVE(STEP(.status = 418), OK_200)), "/");
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "ok");
    must_str(logged("retry", "code"), "92");
}

Scenario(http2, a_reset_stream_does_not_double_a_post)
{
    struct server *server = SERVE(STEP(.status = 418), OK_200);
    struct client *client = trusting(resetting_front(server), "/");
    SET(client, POSTFIELDS, "pay");
    must_int(client_perform(client), CURLE_HTTP2_STREAM);
    must_int(server_count(server), 1);
    must_str(logged("abort", "outcome"), "unknown");
}

/* Each path fails once, and then answers with itself. */
static struct step fail_each_path_once(const struct received *request, void *seen)
{
    const char *entry = text_of("<%s>", request->target);
    if (strstr(((struct bytes *)seen)->data, entry))
        return STEP(.body = request->target);
    bytes_add(seen, entry, strlen(entry));
    return BUSY_503;
}

static int count_socket(void *count, curl_socket_t fd, curlsocktype purpose)
{
    (void)fd, (void)purpose;
    ++*(int *)count;
    return CURL_SOCKOPT_OK;
}

LoopScenario(http2, retries_share_the_multiplexed_connection)
{
    static struct bytes seen = {.data = ""};
    const struct peer *peer =
        nghttpx_start(SERVE_WITH(.pick = fail_each_path_once, .context = &seen)->port);
    struct loop *loop = loop_new(current_driver);
    curl_multi_setopt(loop->multi, CURLMOPT_PIPELINING, (long)CURLPIPE_MULTIPLEX);
    struct client *clients[8];
    int sockets = 0;
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        clients[i] = trusting(peer, text_of("/%zu", i + 1));
        SET(clients[i], PIPEWAIT, 1L);
        SET(clients[i], SOCKOPTFUNCTION, count_socket);
        SET(clients[i], SOCKOPTDATA, &sockets);
        loop_add(loop, clients[i]->easy);
    }
    loop_run(loop);
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        must_int(loop_result(loop, clients[i]->easy), CURLE_OK);
        must_str(clients[i]->body.data, text_of("/%zu", i + 1));
    }
    must_int(sockets, 1);
}

TransferScenario(http2, a_long_error_body_is_cut)
{
    struct server *server = SERVE(STEP(.status = 503, .body_size = 1 << 22), OK_200);
    struct client *client = trusting(nghttpx_start(server->port), "/");
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "ok");
}

TransferScenario(http2, an_upload_that_is_refused_half_way_is_replayed)
{
    struct server *server = SERVE(STEP(.status = 503, .body = "busy", .early = true), OK_200);
    struct client *client = trusting(nghttpx_start(server->port), "/");
    struct bytes body = pattern_bytes(1 << 20);
    SET(client, UPLOAD, 1L);
    SET(client, READDATA, fopen(rig_write("body", body.data, body.size), "re"));
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "ok");
    must(bytes_equal(server_request(server, 1)->body, body));
}

static struct step page_with_a_push(const struct received *request, void *unused)
{
    (void)unused;
    if (strcmp(request->target, "/pushed") == 0)
        return STEP(.status = 503, .body = "pushed");
    return request->index ? STEP(.body = "page", .headers = "Link: </pushed>; rel=preload\r\n")
                          : BUSY_503;
}

static int accept_push(CURL *parent, CURL *easy, size_t count, struct curl_pushheaders *headers,
                       void *context)
{
    (void)parent, (void)count, (void)headers;
    struct client *pushed = context;
    pushed->easy = easy;
    SET(pushed, WRITEDATA, &pushed->body);
    SET(pushed, HEADERDATA, &pushed->headers);
    return CURL_PUSH_OK;
}

LoopScenario(http2, a_pushed_reply_passes_through)
{
    if (libcurl_at_least(7, 88) && !libcurl_at_least(8, 0))
        skip_test("libcurl 7.88 itself never completes a push");
    struct server *server = SERVE_WITH(.pick = page_with_a_push);
    struct client *page = trusting(nghttpx_start(server->port), "/");
    static struct client pushed = {.body.data = "", .headers.data = ""};
    struct loop *loop = loop_new(current_driver);
    curl_multi_setopt(loop->multi, CURLMOPT_PUSHFUNCTION, accept_push);
    curl_multi_setopt(loop->multi, CURLMOPT_PUSHDATA, &pushed);
    loop_add(loop, page->easy);
    wait_until((loop_turn(loop, 20), loop->completion_count == 2));
    must_int(loop_result(loop, page->easy), CURLE_OK);
    must_int(loop_result(loop, pushed.easy), CURLE_OK);
    must_str(page->body.data, "page");
    must_str(pushed.body.data, "pushed");
    must_contain(pushed.headers.data, "HTTP/2 503");
    must_int(server_count(server), 3);
    must_int(curl_multi_remove_handle(loop->multi, pushed.easy), CURLM_OK);
    curl_easy_cleanup(pushed.easy);
}
