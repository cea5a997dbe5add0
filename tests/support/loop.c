#include "tests/support/loop.h"

#include <sys/select.h>

#include "tests/support/threads.h"

static int on_socket(CURL *easy, curl_socket_t fd, int what, void *context, void *unused)
{
    (void)easy, (void)unused;
    struct loop *loop = context;
    for (nfds_t i = 0; i < loop->socket_count; i++)
        if (loop->sockets[i].fd == fd)
            loop->sockets[i] = loop->sockets[--loop->socket_count];
    if (what == CURL_POLL_REMOVE)
        return 0;
    must(loop->socket_count < LOOP_MAX_SOCKETS);
    int events = (what & CURL_POLL_IN ? POLLIN : 0) | (what & CURL_POLL_OUT ? POLLOUT : 0);
    loop->sockets[loop->socket_count++] = (struct pollfd){.fd = fd, .events = (short)events};
    return 0;
}

static int on_timer(CURLM *multi, long timeout_ms, void *context)
{
    (void)multi;
    struct loop *loop = context;
    /* clock_ms() rounds down, and a timer must not fire early. */
    loop->timer_due_ms = timeout_ms < 0 ? -1 : clock_ms() + timeout_ms + (timeout_ms > 0);
    return 0;
}

struct loop *loop_new(enum driver driver)
{
    must(driver != DRIVER_EASY);
    struct loop *loop = lasting(sizeof *loop);
    loop->multi = curl_multi_init();
    loop->driver = driver;
    loop->timer_due_ms = -1;
    if (driver == DRIVER_SOCKET) {
        curl_multi_setopt(loop->multi, CURLMOPT_SOCKETFUNCTION, on_socket);
        curl_multi_setopt(loop->multi, CURLMOPT_SOCKETDATA, loop);
        curl_multi_setopt(loop->multi, CURLMOPT_TIMERFUNCTION, on_timer);
        curl_multi_setopt(loop->multi, CURLMOPT_TIMERDATA, loop);
    }
    return loop;
}

void loop_add(struct loop *loop, CURL *easy)
{
    must_int(curl_multi_add_handle(loop->multi, easy), CURLM_OK);
    loop->running++;
    loop->added = true;
}

static void act(struct loop *loop, curl_socket_t fd, int events)
{
    must_int(curl_multi_socket_action(loop->multi, fd, events, &loop->running), CURLM_OK);
}

static void turn_by_sockets(struct loop *loop, int limit_ms)
{
    int64_t left_ms = loop->timer_due_ms < 0 ? limit_ms : loop->timer_due_ms - clock_ms();
    if (left_ms < limit_ms)
        limit_ms = left_ms < 0 ? 0 : (int)left_ms;
    poll(loop->sockets, loop->socket_count, limit_ms);
    /* The callback can reorder the array; a socket that this misses is ready next turn too. */
    for (nfds_t i = 0; i < loop->socket_count; i++) {
        int ready = loop->sockets[i].revents;
        loop->sockets[i].revents = 0;
        if (ready)
            act(loop, loop->sockets[i].fd,
                (ready & ~POLLOUT ? CURL_CSELECT_IN : 0) |
                    (ready & POLLOUT ? CURL_CSELECT_OUT : 0));
    }
    if (loop->timer_due_ms >= 0 && loop->timer_due_ms <= clock_ms()) {
        loop->timer_due_ms = -1;
        act(loop, CURL_SOCKET_TIMEOUT, 0);
    }
}

static void sleep_in_select(struct loop *loop, long limit_ms)
{
    fd_set readable = {0}, writable = {0}, broken = {0};
    int highest = -1;
    long timeout_ms = -1;
    must_int(curl_multi_fdset(loop->multi, &readable, &writable, &broken, &highest), CURLM_OK);
    must_int(curl_multi_timeout(loop->multi, &timeout_ms), CURLM_OK);
    if (timeout_ms < 0 || timeout_ms > limit_ms)
        timeout_ms = limit_ms;
    struct timeval timeout = {timeout_ms / 1000, timeout_ms % 1000 * 1000};
    select(highest + 1, &readable, &writable, &broken, &timeout);
}

static void turn_by_perform(struct loop *loop, int limit_ms)
{
    if (loop->added)
        loop->added = false;
    else if (loop->driver == DRIVER_SELECT)
        sleep_in_select(loop, limit_ms);
    else if (loop->driver == DRIVER_POLL)
        must_int(curl_multi_poll(loop->multi, NULL, 0, limit_ms, NULL), CURLM_OK);
    else
        must_int(curl_multi_wait(loop->multi, NULL, 0, limit_ms, NULL), CURLM_OK);
    must_int(curl_multi_perform(loop->multi, &loop->running), CURLM_OK);
}

void loop_turn(struct loop *loop, int limit_ms)
{
    loop->turns++;
    if (loop->driver == DRIVER_SOCKET)
        turn_by_sockets(loop, limit_ms);
    else
        turn_by_perform(loop, limit_ms);

    int queued;
    for (const CURLMsg *message; (message = curl_multi_info_read(loop->multi, &queued));) {
        must_int(message->msg, CURLMSG_DONE);
        struct completion done = {message->easy_handle, message->data.result, clock_ms()};
        bytes_add(&loop->messages, &done, sizeof done);
        loop->completions = (const struct completion *)loop->messages.data;
        loop->completion_count++;
    }
}

void loop_run(struct loop *loop)
{
    while (loop->running)
        loop_turn(loop, 2 * PATIENCE_MS);
}

void loop_run_for(struct loop *loop, int duration_ms)
{
    for (int64_t end_ms = clock_ms() + duration_ms, left_ms; (left_ms = end_ms - clock_ms()) > 0;)
        loop_turn(loop, (int)left_ms);
}

CURLcode loop_result(const struct loop *loop, const CURL *easy)
{
    CURLcode code = CURLE_OK;
    int completions = 0;
    for (size_t i = 0; i < loop->completion_count; i++) {
        if (loop->completions[i].easy == easy) {
            code = loop->completions[i].code;
            completions++;
        }
    }
    must_int(completions, 1);
    return code;
}
