/* The ways in which programs drive a multi handle, behind one interface. Each sleeps for as long as
 * libcurl's calls tell it to, so a loop that is not woken hangs, and one that spins shows in
 * `turns`. */
#pragma once

#include <curl/curl.h>
#include <poll.h>

#include "tests/support/bytes.h"

enum driver {
    DRIVER_EASY,   /* curl_easy_perform; not a loop */
    DRIVER_WAIT,   /* curl_multi_perform and curl_multi_wait */
    DRIVER_POLL,   /* curl_multi_perform and curl_multi_poll, from libcurl 7.66 */
    DRIVER_SELECT, /* curl_multi_perform, _fdset, _timeout and select */
    DRIVER_SOCKET, /* curl_multi_socket_action with socket and timer callbacks */
};

struct completion {
    CURL *easy;
    CURLcode code;
    int64_t at_ms;
};

enum { LOOP_MAX_SOCKETS = 256 };

struct loop {
    CURLM *multi;
    enum driver driver;
    int running; /* as libcurl last reported it */
    int turns;
    const struct completion *completions; /* every CURLMSG_DONE so far, in order */
    size_t completion_count;
    int64_t timer_due_ms; /* as the timer callback set it; -1: none */
    /* The rest is the loop's own. */
    struct bytes messages;
    bool added;
    struct pollfd sockets[LOOP_MAX_SOCKETS];
    nfds_t socket_count;
};

struct loop *loop_new(enum driver driver);
void loop_add(struct loop *loop, CURL *easy);
/* Sleeps for at most `limit_ms`, lets libcurl work once, and reads its messages. */
void loop_turn(struct loop *loop, int limit_ms);
/* Until nothing is running. */
void loop_run(struct loop *loop);
void loop_run_for(struct loop *loop, int duration_ms);
/* Fails unless the handle has completed exactly once. */
CURLcode loop_result(const struct loop *loop, const CURL *easy);
