/* Names that fail to resolve, with a resolver that stays in the process, and DNS over HTTPS. */
#include "tests/support/peers.h"
#include "tests/support/scenario.h"

#define OWN_RESOLVER                                                                               \
    ENV(text_of("LD_PRELOAD=%s %s", rig_preload(), build_path("tests/hosts/resolver_module.so")))

static struct client *by_name(const char *name, const struct server *server)
{
    if (curl_version_info(CURLVERSION_NOW)->ares)
        skip_test("c-ares would ask a real name server");
    return client_new(text_of("http://%s:%d", name, server->port));
}

TransferScenario(dns, a_retry_gets_past_the_negative_cache, OWN_RESOLVER)
{
    struct client *client = by_name("fails-1.test", SERVE(OK_200));
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "ok");
    must_str(logged("retry", "code"), "6");
}

TransferScenario(dns, a_second_failure_is_the_verdict, OWN_RESOLVER)
{
    struct client *client = by_name("fails-99.test", SERVE(OK_200));
    must_int(client_perform(client), CURLE_COULDNT_RESOLVE_HOST);
    must_contain(client->error, "fails-99.test");
    must_str(logged("abort", "attempts"), "2");
}

Scenario(dns, a_proxys_name_is_retried_too, OWN_RESOLVER)
{
    if (libcurl_at_least(8, 16) && !libcurl_at_least(8, 17))
        skip_test("libcurl 8.16 reports a proxy's name with the code for a host's");
    struct server *proxy = SERVE(OK_200);
    struct client *client = by_name("unused.test", proxy);
    SET(client, PROXY, text_of("http://fails-1.test:%d", proxy->port));
    must_int(client_perform(client), CURLE_OK);
    must_str(logged("retry", "code"), "5");
}

static int count_lookup(void *state, void *reserved, void *count)
{
    (void)state, (void)reserved;
    ++*(int *)count;
    return 0;
}

Scenario(dns, the_cache_works_again_after_the_retry, OWN_RESOLVER)
{
    int lookups = 0;
    struct client *client = by_name("fails-1.test", SERVE(OK_200));
    SET(client, FORBID_REUSE, 1L);
    SET(client, RESOLVER_START_FUNCTION, count_lookup);
    SET(client, RESOLVER_START_DATA, &lookups);
    must_int(client_perform(client), CURLE_OK);
    must_int(client_perform(client), CURLE_OK);
    int before = lookups;
    must_int(client_perform(client), CURLE_OK);
    must_int(lookups, before);
}

/* Turns a query into its answer: 127.0.0.1 for an A record, and no records for any other. */
static bool answer_query(struct wire *wire, const struct received *request, void *unused)
{
    (void)unused;
    static const unsigned char record[] = {0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4, 127, 0, 0, 1};
    struct bytes message = NO_BYTES;
    bytes_add(&message, request->body.data, request->body.size);
    must_at_least(message.size, 17);
    message.data[2] = (char)0x81;
    if (message.data[message.size - 3] == 1) {
        message.data[7] = 1;
        bytes_add(&message, record, sizeof record);
    }
    return wire_print(wire,
                      "HTTP/1.1 200 OK\r\nContent-Type: application/dns-message\r\n"
                      "Content-Length: %zu\r\n\r\n",
                      message.size) &&
           wire_send(wire, message.data, message.size);
}

static struct client *through_doh(const struct server *resolver, const struct server *server)
{
    need_libcurl(7, 71);
    const struct peer *front = nghttpx_start(resolver->port);
    struct client *client = by_name("doh.test", server);
    SET(client, DOH_URL, front->url);
    SET(client, CAINFO, front->certificate);
    return client;
}

TransferScenario(dns, doh_keeps_working, OWN_RESOLVER)
{
    struct client *client =
        through_doh(SERVE(STEP(.answer = answer_query)), SERVE(BUSY_503, OK_200));
    must_int(client_perform(client), CURLE_OK);
    must_str(client->headers.data, OK_200_HEAD);
    must_str(client->body.data, "ok");
    must_str(logged("retry", "status"), "503");
}

TransferScenario(dns, a_failed_doh_query_is_the_transfers_failure, OWN_RESOLVER)
{
    struct server *server = SERVE(OK_200);
    struct client *client = through_doh(SERVE(BUSY_503), server);
    must_int(client_perform(client), CURLE_COULDNT_RESOLVE_HOST);
    must_str(logged("retry", "code"), "6");
    must_str(logged("abort", "origin"), text_of("http://doh.test:%d", server->port));
}
