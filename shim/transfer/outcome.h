/* What became of an attempt, read from the gate and from libcurl. */
#pragma once

#include "shim/transfer/handle.h"

/* The status of the final reply or of a refused CONNECT, else 0. */
int outcome_status(const struct handle *handle, CURLcode code);

/* Whether the latest block is surely the final reply's. */
bool outcome_reply_is_final(const struct handle *handle);

/* Whether the program has seen any of the reply with this status. */
bool outcome_was_shown(const struct handle *handle, int status);

/* True only with proof: libcurl can report a failure to connect after it sent the request once. */
bool outcome_is_unsent(const struct handle *handle, CURLcode code);

/* Dates as the program's libcurl reads them. */
struct calendar outcome_calendar(const struct handle *handle);
