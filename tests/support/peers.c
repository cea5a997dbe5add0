#include "tests/support/peers.h"

#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/net.h"
#include "tests/support/rig.h"
#include "tests/support/threads.h"

static bool accepts(struct child *child, int port)
{
    if (!child_running(child))
        fail("%s ended with %d: %s", child->name, child->exit_code, child->err.data);
    int fd = loopback_connect(port);
    return fd >= 0 && close(fd) == 0;
}

void wait_for_port(struct child *child, int port)
{
    wait_until(accepts(child, port));
}

static void make_certificate(void)
{
    struct child *openssl = RUN_WITH(
        ARGV("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
             "-nodes", "-days", "2", "-subj", "/CN=127.0.0.1", "-addext",
             "subjectAltName=IP:127.0.0.1,DNS:localhost", "-keyout", "key.pem", "-out", "cert.pem"),
        .bare = true);
    if (openssl->exit_code != 0)
        fail("openssl: %s", openssl->err.data);
}

static struct peer *new_peer(void)
{
    struct peer *peer = lasting(sizeof *peer);
    peer->port = reserve_port();
    peer->url = text_of("https://127.0.0.1:%d", peer->port);
    peer->certificate = rig_path("cert.pem");
    if (access(peer->certificate, F_OK) != 0)
        make_certificate();
    return peer;
}

struct peer *nginx_start(const char *directives)
{
    struct peer *peer = new_peer();
    peer->plain_port = reserve_port();
    peer->plain_url = text_of("http://127.0.0.1:%d", peer->plain_port);
    mkdir(rig_path("www"), 0755);
    /* With no master process nginx stays the user who started it, and can read the rig. */
    const char *config = rig_write_text(
        text_of("nginx-%d.conf", peer->port),
        text_of("daemon off; master_process off; pid nginx.pid; error_log stderr; events {}\n"
                "http {\n"
                "  access_log access.log; client_body_temp_path temp; proxy_temp_path temp;\n"
                "  fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;\n"
                "  server {\n"
                "    listen 127.0.0.1:%d; listen 127.0.0.1:%d ssl http2; root www;\n"
                "    ssl_certificate cert.pem; ssl_certificate_key key.pem;\n"
                "    %s\n"
                "  }\n"
                "}\n",
                peer->plain_port, peer->port, directives));
    peer->child = START_WITH(ARGV("nginx", "-p", rig_path(""), "-c", config), .bare = true);
    wait_for_port(peer->child, peer->port);
    return peer;
}

struct peer *nghttpx_start(int backend_port)
{
    struct peer *peer = new_peer();
    peer->child =
        START_WITH(ARGV("nghttpx", "--conf=/dev/null", "--single-process", "--single-thread",
                        "--no-ocsp", text_of("--frontend=127.0.0.1,%d", peer->port),
                        text_of("--backend=127.0.0.1,%d", backend_port), "key.pem", "cert.pem"),
                   .bare = true);
    wait_for_port(peer->child, peer->port);
    return peer;
}
