#include "tests/e2e/upload.h"

#include <sys/stat.h>

struct source *new_source(void)
{
    struct source *source = lasting(sizeof *source);
    source->content = pattern_bytes(BODY_BYTES);
    return source;
}

size_t read_source(char *buffer, size_t size, size_t count, void *context)
{
    struct source *source = context;
    size_t left = source->content.size - source->offset;
    size_t taken = size * count < left ? size * count : left;
    memcpy(buffer, source->content.data + source->offset, taken);
    source->offset += taken;
    source->bytes_given += taken;
    return taken;
}

int seek_source(void *context, curl_off_t offset, int origin)
{
    struct source *source = context;
    must_int(origin, SEEK_SET);
    if (source->seek_result == CURL_SEEKFUNC_OK)
        source->offset = (size_t)offset;
    if (source->changes_on_seek)
        source->content.data[BODY_BYTES / 2]++;
    return source->seek_result;
}

static void *fill_pipe(void *unused)
{
    rig_write("pipe", pattern_bytes(BODY_BYTES).data, BODY_BYTES);
    return unused;
}

const char *new_pipe(void)
{
    must_int(mkfifo(rig_path("pipe"), 0600), 0);
    in_background(fill_pipe, NULL);
    return rig_path("pipe");
}

static bool carries_the_body(const struct received *request)
{
    const struct bytes *body = &request->body;
    return memmem(body->data, body->size, pattern_bytes(BODY_BYTES).data, BODY_BYTES);
}

void must_recover(struct client *client, struct server *server, size_t requests)
{
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "ok");
    must_int(server_count(server), requests);
    const struct received *last = server_request(server, requests - 1);
    must(carries_the_body(last));
    if (strcmp(last->method, "PUT") == 0)
        must_int(last->body.size, BODY_BYTES);
    for (size_t i = 0; i < requests; i++) {
        const struct received *request = server_request(server, i);
        must(!request->body_complete || carries_the_body(request));
        must(!request->body_complete || bytes_equal(request->body, last->body));
    }
}

void must_not_replay(struct client *client, struct server *server)
{
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "busy");
    must_int(server_count(server), 1);
    must(carries_the_body(server_request(server, 0)));
    must_str(logged("abort", "reason"), "not_replayable");
}

void must_never_complete_another_body(struct client *client, struct server *server)
{
    CURLcode code = client_perform(client);
    must(code != CURLE_OK || client_status(client) == 503);
    for (size_t i = 1; i < server_count(server); i++)
        must(!server_request(server, i)->body_complete);
    must_str(logged("abort", "reason"), "not_replayable");
}
