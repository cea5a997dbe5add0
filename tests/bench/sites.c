/* nginx, and HAProxy as a sidecar that retries. */
#include "tests/bench/bench.h"

#include "tests/support/net.h"

#include <inttypes.h>
#include <unistd.h>

static const char *const PROTOCOL_NAMES[] = {"HTTP/1.1", "TLS", "HTTP/2"};

/* To see a status it has to end the client's TLS, and begin its own. */
static int haproxy_start(int backend_port, enum protocol protocol)
{
    const char *front = "", *back = "";
    if (protocol != PROTOCOL_PLAIN) {
        const char *alpn = protocol == PROTOCOL_HTTP2 ? "h2" : "http/1.1";
        rig_write_text("both.pem",
                       text_of("%s%s", rig_read("cert.pem").data, rig_read("key.pem").data));
        front = text_of("ssl crt both.pem alpn %s", alpn);
        back = text_of("ssl ca-file cert.pem alpn %s", alpn);
    }
    int port = reserve_port();
    const char *config =
        rig_write_text(text_of("haproxy-%d.cfg", port),
                       text_of("global\n maxconn 400\n"
                               "listen sidecar\n mode http\n bind 127.0.0.1:%d %s\n"
                               " timeout connect 5s\n timeout client 10m\n timeout server 10m\n"
                               " retries 4\n retry-on all-retryable-errors\n http-reuse always\n"
                               " server origin 127.0.0.1:%d %s\n",
                               port, front, backend_port, back));
    wait_for_port(START_WITH(ARGV("haproxy", "-db", "-f", config), .bare = true), port);
    return port;
}

struct site site_at(int port, enum protocol protocol)
{
    const char *scheme = protocol == PROTOCOL_PLAIN ? "http" : "https";
    return (struct site){protocol, PROTOCOL_NAMES[protocol],
                         text_of("%s://127.0.0.1:%d", scheme, port),
                         text_of("%s://127.0.0.1:%d", scheme, haproxy_start(port, protocol))};
}

static const struct peer *nginx(void)
{
    static const struct peer *peer;
    if (!peer)
        peer = nginx_start("access_log off; sendfile on; open_file_cache max=16;"
                           "keepalive_requests 100000000;");
    return peer;
}

struct site nginx_site(enum protocol protocol)
{
    static struct site sites[PROTOCOL_COUNT];
    if (!sites[protocol].url)
        sites[protocol] =
            site_at(protocol == PROTOCOL_PLAIN ? nginx()->plain_port : nginx()->port, protocol);
    return sites[protocol];
}

const char *nginx_file(int64_t bytes)
{
    nginx();
    const char *path = text_of("/%" PRId64, bytes);
    const char *name = text_of("www%s", path);
    if (access(rig_path(name), F_OK) != 0)
        must_int(truncate(rig_write_text(name, ""), bytes), 0);
    return path;
}
