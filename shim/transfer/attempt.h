/* Sets a handle up for each attempt of a call, and puts it back afterwards. */
#pragma once

#include <stdbool.h>

struct handle;

void attempt_prepare_first(struct handle *handle);

/* False if the request can no longer be sent as it was. */
bool attempt_prepare_retry(struct handle *handle);

/* Leaves the call idle. */
void attempt_clean_up(struct handle *handle);
