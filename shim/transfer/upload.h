/* The request body of a call, in whichever form the program gave it. */
#pragma once

#include "shim/real/libcurl.h"

struct handle;

void upload_begin(struct handle *handle);
/* Again whenever the program changes how its stream is read or rewound. */
void upload_watch_seeks(struct handle *handle);
void upload_end(struct handle *handle);

/* Whether a way to send the same bytes again is open. `unsent` says that none were read. */
bool upload_is_replayable(struct handle *handle, bool unsent);

/* Takes that way, before a retry is promised. */
bool upload_rewind(struct handle *handle);

/* Just before the retry. False if a file has changed during the wait. */
bool upload_restart(struct handle *handle);

size_t upload_on_read(char *into, size_t size, size_t count, void *user);
int upload_on_seek(void *user, curl_off_t offset, int origin);
