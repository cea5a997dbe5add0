/* Real servers for TLS and HTTP/2, on loopback, with a throw-away certificate. They run in the
 * rig's folder until the test ends. */
#pragma once

#include "tests/support/run.h"

struct peer {
    const char *url; /* https://127.0.0.1:PORT, which offers HTTP/2 and HTTP/1.1 */
    int port;
    const char *plain_url; /* nginx only: http://127.0.0.1:PORT */
    int plain_port;
    const char *certificate; /* for CURLOPT_CAINFO; it names 127.0.0.1 and localhost */
    struct child *child;
};

/* Serves the rig's www/ folder, which this makes, and writes access.log. `directives` go into the
 * server block. */
struct peer *nginx_start(const char *directives);

/* A proxy in front of a plain HTTP/1.1 port, such as a fault server's. It resets the stream when
 * that cuts a reply short, and pushes what a Link header preloads. */
struct peer *nghttpx_start(int backend_port);

/* Fails with the child's own words if it ends before it listens. */
void wait_for_port(struct child *child, int port);
