/* For tests that only ask how often a request was sent. */
#pragma once

#include <string.h>

#include "tests/support/scenario.h"

/* A client for any URL whose connections all go to the server. A POST gets a body. */
static inline struct client *client_through(const struct server *server, const char *method,
                                            const char *url)
{
    struct client *client = client_new(url);
    struct curl_slist *route = lasting(sizeof *route);
    route->data = text_of("::127.0.0.1:%d", server->port);
    SET(client, CONNECT_TO, route);
    SET(client, PROXY, "");
    if (strcmp(method, "POST") == 0)
        SET(client, POSTFIELDS, "a=1");
    else
        SET(client, CUSTOMREQUEST, method);
    return client;
}

static inline size_t requests_made(struct client *client, struct server *server)
{
    size_t before = server_count(server);
    client_perform(client);
    return server_count(server) - before;
}

/* Against a server that always gives this reply, which the program must get whole in the end. */
static inline size_t tries_of(const char *method, const char *url, struct step reply)
{
    struct server *server = SERVE(reply);
    struct client *client = client_through(server, method, url);
    size_t count = requests_made(client, server);
    must_int(client_status(client), reply.status);
    must_str(client->body.data, reply.body ? reply.body : "");
    return count;
}
