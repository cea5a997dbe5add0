/* The questions that a program asks of a multi handle, answered with its detached transfers in. */
#pragma once

#include "shim/transfer/multi.h"

/* The sooner of `timeout_ms`, in which -1 is never, and the next appointment. */
long multi_merge_timeout(const struct multi *multi, long timeout_ms);

/* For a curl_multi_fdset that gave no socket during a wait. Many loops then skip their select, as
 * pycurl's does, so one that turns too fast to be doing any work is put to sleep for a moment. */
void multi_brake(struct multi *multi);

/* Each stands in for the libcurl call of the same name. */
CURLMcode multi_timeout(const struct multi *multi, long *timeout_ms);
CURLMcode multi_wait(const struct multi *multi, struct curl_waitfd *extra, unsigned extra_count,
                     int timeout_ms, int *ready);
CURLMcode multi_poll(const struct multi *multi, struct curl_waitfd *extra, unsigned extra_count,
                     int timeout_ms, int *ready);
CURL **multi_get_handles(const struct multi *multi);
CURLMcode multi_get_offt(const struct multi *multi, CURLMinfo_offt info, curl_off_t *value);
