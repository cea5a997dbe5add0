/* The text of the server's replies. */
#pragma once

#include "tests/differential/player/script.h"

/* Every line of an interim block but the blank one ends in this, so that it can be told apart
 * wherever it is delivered. */
#define INTERIM_EOL " \r\n"

/* The value of a request's header up to the end of the head, or NULL. */
const char *request_header(const char *head, const char *name);

/* `lines` end in INTERIM_EOL. */
void put_interim(struct bytes *out, int status, const char *lines, bool closes);
void put_ending(struct bytes *out, const struct ending *ending, const char *request_head,
                bool closes);
