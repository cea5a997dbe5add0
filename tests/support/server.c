#include "tests/support/server.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "tests/support/reply.h"
#include "tests/support/threads.h"

enum { HEAD_BYTES = 128 * 1024 };

static const char *find_header(const struct received *request, const char *name)
{
    size_t size = strlen(name);
    for (const char *line = request->head; (line = strchr(line, '\n'));) {
        line++;
        if (strncasecmp(line, name, size) == 0 && line[size] == ':')
            return line + size + 1 + strspn(line + size + 1, " \t");
    }
    return NULL;
}

const char *received_header(const struct received *request, const char *name)
{
    const char *value = find_header(request, name);
    return value ? text_of("%.*s", (int)strcspn(value, "\r\n"), value) : NULL;
}

static bool read_through_blank_line(struct wire *wire, char *text, size_t capacity)
{
    for (size_t used = 0; wire_read_line(wire, text + used, capacity - used);) {
        if (strcmp(text + used, "\r\n") == 0)
            return true;
        used += strlen(text + used);
    }
    return false;
}

static bool read_content(struct wire *wire, struct received *request, uint64_t size, bool keep)
{
    while (size) {
        const char *data;
        size_t got = wire_read(wire, &data, size);
        if (!got)
            return false;
        if (keep)
            bytes_add(&request->body, data, got);
        request->body_size += got;
        size -= got;
    }
    return true;
}

static bool read_chunks(struct wire *wire, struct received *request, bool keep)
{
    char line[1024];
    while (wire_read_line(wire, line, sizeof line)) {
        uint64_t size = strtoull(line, NULL, 16);
        if (!size)
            return read_through_blank_line(wire, line, sizeof line);
        if (!read_content(wire, request, size, keep) || !wire_read_line(wire, line, sizeof line))
            break;
    }
    return false;
}

static bool read_body(struct wire *wire, struct received *request, bool keep)
{
    if (find_header(request, "Expect"))
        wire_print(wire, "HTTP/1.1 100 Continue\r\n\r\n");
    if (find_header(request, "Transfer-Encoding"))
        return read_chunks(wire, request, keep);
    const char *length = find_header(request, "Content-Length");
    return !length || read_content(wire, request, strtoull(length, NULL, 10), keep);
}

static struct step admit(struct server *server, struct received *request)
{
    const struct script *script = &server->script;
    pthread_mutex_lock(&server->lock);
    request->index = server->count++;
    if (!script->unrecorded)
        bytes_add(&server->requests, &request, sizeof(struct received *));
    size_t last = script->step_count - 1;
    struct step step = script->pick ? script->pick(request, script->context)
                                    : script->steps[request->index < last ? request->index : last];
    pthread_mutex_unlock(&server->lock);
    return step;
}

static void open_tunnel(struct wire *wire, const struct received *request)
{
    const char *colon = strrchr(request->target, ':');
    if (colon && wire_print(wire, "HTTP/1.1 200 Connection established\r\n\r\n"))
        wire_relay(wire, (int)strtol(colon + 1, NULL, 10));
}

static bool answer(struct server *server, struct wire *wire, struct received *request)
{
    struct step step = admit(server, request);
    request->body_complete = !step.early && read_body(wire, request, !server->script.unrecorded);
    request->settled = true;
    if (!step.early && !request->body_complete)
        return false;

    nap_ms(step.delay_ms);
    if (step.tunnel) {
        open_tunnel(wire, request);
        return false;
    }
    bool keep = step.answer ? step.answer(wire, request, server->script.context)
                            : send_step(wire, request, &step);
    if (keep && step.early) {
        /* Closing with the body unread would reset the connection and could lose the reply. */
        shutdown(wire->fd, SHUT_WR);
        wire_drain(wire);
        return false;
    }
    return keep;
}

static void serve(struct wire *wire, void *context)
{
    struct server *server = context;
    char head[HEAD_BYTES];
    for (bool open = true; open && read_through_blank_line(wire, head, sizeof head);) {
        struct received passing;
        struct received *request = server->script.unrecorded ? &passing : lasting(sizeof *request);
        *request = (struct received){.connection = wire->number,
                                     .at_ms = clock_ms(),
                                     .head = request == &passing ? head : text_of("%s", head),
                                     .body = NO_BYTES};
        sscanf(head, "%31s %2047s", request->method, request->target);
        open = answer(server, wire, request);
    }
}

struct server *server_start(const struct script *script)
{
    must(script->pick || script->step_count);
    struct server *server = lasting(sizeof *server);
    struct step *steps = lasting(script->step_count * sizeof *steps);
    for (size_t i = 0; i < script->step_count; i++)
        steps[i] = script->steps[i];
    server->script = *script;
    server->script.steps = steps;
    pthread_mutex_init(&server->lock, NULL);
    server->listener = (struct listener){.serve = serve,
                                         .context = server,
                                         .port = script->port,
                                         .listen_after_ms = script->listen_after_ms};
    listener_start(&server->listener);
    server->port = server->listener.port;
    server->url = text_of("http://127.0.0.1:%d", server->port);
    return server;
}

size_t server_count(struct server *server)
{
    pthread_mutex_lock(&server->lock);
    size_t count = server->count;
    pthread_mutex_unlock(&server->lock);
    return count;
}

const struct received *server_request(struct server *server, size_t index)
{
    must(!server->script.unrecorded);
    must_at_least(server_count(server), index + 1);
    pthread_mutex_lock(&server->lock);
    const struct received *request = ((struct received **)server->requests.data)[index];
    pthread_mutex_unlock(&server->lock);
    wait_until(request->settled);
    return request;
}

int64_t server_gap_ms(struct server *server, size_t index)
{
    return server_request(server, index)->at_ms - server_request(server, index - 1)->at_ms;
}
