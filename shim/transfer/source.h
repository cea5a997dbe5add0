/* Makes one stream of request bytes read the same on every attempt.
 *
 * It records what the program gave. Past the limit it keeps only a hash, and a retry rewinds the
 * program's stream and checks it against that hash before the last known byte is sent. */
#pragma once

#include <stdio.h>

#include "shim/real/libcurl.h"
#include "shim/transfer/buffer.h"

/* The program's stream. */
struct reader {
    curl_read_callback read; /* NULL reads `read_data` as a FILE */
    void *read_data;
    curl_seek_callback seek; /* or NULL */
    void *seek_data;
};

struct handle;

/* Zeroed between calls, but for the record's memory. */
struct source {
    struct handle *owner; /* without one, it only forwards */
    struct buffer record;
    struct source_hash *hash; /* takes the record's place */
    curl_off_t start;         /* the offset to seek to */
    off_t file_start;         /* where a FILE began, if libcurl has rewound it past that */
    size_t length;            /* of all that has been given */
    size_t position;
    bool ended;
    bool spoiled; /* cannot be replayed */
    bool rewound; /* so no more of it belongs to this attempt */
};

/* As libcurl's read and seek callbacks. */
size_t source_read(struct source *source, const struct reader *reader, char *into, size_t room);
int source_seek(struct source *source, const struct reader *reader, curl_off_t offset, int origin);

/* Rewinding may fail, and comes before a retry is promised. Restarting cannot. */
bool source_rewind(struct source *source, const struct reader *reader);
void source_restart(struct source *source);

void source_end(struct source *source);
