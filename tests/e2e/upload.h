/* What the tests of request bodies share. The body is always BODY_BYTES of pattern_bytes(). */
#pragma once

#include "tests/support/scenario.h"

#define SMALL_LIMIT FAST "replay_limit = 16KiB\n"

enum { BODY_BYTES = 200000 };

/* What a read callback reads from, and how it misbehaves. */
struct source {
    struct bytes content;
    size_t offset;
    size_t bytes_given;
    int seek_result;
    bool changes_on_seek;
};

struct source *new_source(void);
size_t read_source(char *buffer, size_t size, size_t count, void *context);
int seek_source(void *context, curl_off_t offset, int origin);
/* The path of a FIFO that gives the body once. */
const char *new_pipe(void);

/* Each of these performs. */
void must_recover(struct client *client, struct server *server, size_t requests);
void must_not_replay(struct client *client, struct server *server);
void must_never_complete_another_body(struct client *client, struct server *server);
