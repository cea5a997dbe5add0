/* Real servers: nginx's static files behind a relay that cuts connections, and nghttpx. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/e2e/resume.h"
#include "tests/support/peers.h"

enum { CUT_BYTES = 70000 };

enum protocol { PLAIN, TLS_HTTP1, TLS_HTTP2, PROTOCOL_COUNT };

struct relay {
    struct listener listener;
    int far_port;
    int cuts;
    void (*after_a_cut)(void);
};

/* Cuts the first connections once CUT_BYTES have come from the server. */
static void relay_and_cut(struct wire *near, void *context)
{
    const struct relay *relay = context;
    if (near->number >= relay->cuts) {
        wire_relay(near, relay->far_port);
        return;
    }
    wire_relay_part(near, relay->far_port, CUT_BYTES);
    if (relay->after_a_cut)
        relay->after_a_cut();
    shutdown(near->fd, SHUT_WR);
    wire_drain(near);
}

static struct client *speaking(enum protocol protocol, const struct peer *peer, int port,
                               const char *path)
{
    need_http2();
    struct client *client = client_new(
        text_of("%s://127.0.0.1:%d%s", protocol == PLAIN ? "http" : "https", port, path));
    SET(client, CAINFO, peer->certificate);
    SET(client, FOLLOWLOCATION, 1L);
    SET(client, HTTP_VERSION,
        (long)(protocol == TLS_HTTP2 ? CURL_HTTP_VERSION_2TLS : CURL_HTTP_VERSION_1_1));
    return client;
}

static struct client *behind(struct relay settings, enum protocol protocol,
                             const struct peer *nginx, const char *path)
{
    struct relay *relay = lasting(sizeof *relay);
    *relay = settings;
    relay->far_port = protocol == PLAIN ? nginx->plain_port : nginx->port;
    relay->listener = (struct listener){.serve = relay_and_cut, .context = relay};
    listener_start(&relay->listener);
    logged_forget();
    return speaking(protocol, nginx, relay->listener.port, path);
}

/* nginx makes its ETag from the size and this time. */
static void publish(const char *content, time_t modified_s)
{
    const char *draft = rig_write("www/draft", content, FILE_BYTES);
    const struct timespec times[] = {{.tv_sec = modified_s}, {.tv_sec = modified_s}};
    must_int(utimensat(AT_FDCWD, draft, times, 0), 0);
    must_int(rename(draft, rig_path("www/file")), 0);
}

static void publish_the_file(void)
{
    publish(pattern_bytes(FILE_BYTES).data, 1000000000);
}

static void publish_another(void)
{
    publish(lasting(FILE_BYTES), 1000000001);
}

static const struct peer *serve_the_file(const char *directives)
{
    const struct peer *nginx = nginx_start(directives);
    publish_the_file();
    return nginx;
}

static void must_resume_in_every_protocol(const char *directives, const char *path,
                                          const char *encoding)
{
    const struct peer *nginx = serve_the_file(directives);
    for (enum protocol protocol = 0; protocol < PROTOCOL_COUNT; protocol++) {
        struct client *client = behind((struct relay){.cuts = 2}, protocol, nginx, path);
        SET(client, ACCEPT_ENCODING, encoding);
        must_download(client);
        must_int(client_long(client, CURLINFO_HTTP_VERSION),
                 protocol == TLS_HTTP2 ? CURL_HTTP_VERSION_2_0 : CURL_HTTP_VERSION_1_1);
        must_int(occurrences(client->headers.data, "HTTP/"), strcmp(path, "/file") ? 2 : 1);
        must_int(occurrences(client->headers.data, ": gzip"), encoding != NULL);
        must_int(logged_count("retry"), 2);
    }
}

static void must_fail_in_every_protocol(const char *directives, void (*after_a_cut)(void))
{
    const struct peer *nginx = serve_the_file(directives);
    for (enum protocol protocol = 0; protocol < PROTOCOL_COUNT; protocol++) {
        publish_the_file();
        const struct relay relay = {.cuts = 1, .after_a_cut = after_a_cut};
        struct client *client = behind(relay, protocol, nginx, "/file");
        SET(client, ACCEPT_ENCODING, "gzip");
        must(client_perform(client) != CURLE_OK);
        must_between(client->body.size, 1, FILE_BYTES - 1);
        must_be_part_of_file(client->body, 0);
        must_int(client_status(client), 200);
        must_str(logged("abort", "reason"), "delivered");
    }
}

TransferScenario(resume_nginx, a_static_file)
{
    must_resume_in_every_protocol("", "/file", NULL);
    wait_until(occurrences(rig_read("access.log").data, "\" 206 ") == 2 * PROTOCOL_COUNT);
}

TransferScenario(resume_nginx, by_its_date)
{
    must_resume_in_every_protocol("etag off;", "/file", NULL);
}

TransferScenario(resume_nginx, with_ranges_off)
{
    must_resume_in_every_protocol("max_ranges 0;", "/file", NULL);
}

TransferScenario(resume_nginx, behind_a_redirect)
{
    must_resume_in_every_protocol(
        "absolute_redirect off; location = /latest { return 302 /file?$request_id; }", "/latest",
        NULL);
}

TransferScenario(resume_nginx, a_file_that_is_stored_gzipped)
{
    must_int(mkdir(rig_path("www"), 0755), 0);
    publish_the_file();
    must_int(RUN_WITH(ARGV("gzip", "-k", "www/file"), .bare = true)->exit_code, 0);
    must_resume_in_every_protocol("gzip_static on;", "/file", "gzip");
}

/* nginx then makes the ETag weak. */
TransferScenario(resume_nginx, not_one_that_is_gzipped_on_the_fly)
{
    must_fail_in_every_protocol("gzip on; gzip_types *;", NULL);
}

TransferScenario(resume_nginx, not_one_that_was_replaced)
{
    must_fail_in_every_protocol("", publish_another);
}

TransferScenario(resume_nginx, nor_when_only_its_date_tells)
{
    must_fail_in_every_protocol("etag off;", publish_another);
}

TransferScenario(resume_nginx, a_reset_http2_stream_is_continued)
{
    const struct step slow_cut = RANGED(CUT_AT(CUT_BYTES), .piece_size = 10000, .piece_gap_ms = 30);
    const struct peer *proxy = nghttpx_start(SERVE(slow_cut, BUSY_503, RANGED())->port);
    must_download(speaking(TLS_HTTP2, proxy, proxy->port, "/"));
    must_str(logged("retry", "code"), "92,0");
    must_lack(logged("retry", "offset"), "-");
}
