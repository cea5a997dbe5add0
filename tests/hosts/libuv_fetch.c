/* Fetches its arguments at once on a libuv loop, to standard output. The loop ends when libcurl has
 * neither a socket nor a timer left, so a retry that sets no timer is lost. Exits with the number
 * of transfers that did not succeed. */
#include <curl/curl.h>
#include <stdlib.h>
#include <uv.h>

static CURLM *multi;
static uv_timer_t timer;
static int unfinished;

static void act(curl_socket_t fd, int events)
{
    int running, queued;
    curl_multi_socket_action(multi, fd, events, &running);
    for (const CURLMsg *message; (message = curl_multi_info_read(multi, &queued));) {
        CURL *easy = message->easy_handle;
        unfinished -= message->data.result == CURLE_OK;
        curl_multi_remove_handle(multi, easy);
        curl_easy_cleanup(easy);
    }
}

static void on_ready(uv_poll_t *watcher, int status, int events)
{
    uv_os_fd_t fd;
    uv_fileno((uv_handle_t *)watcher, &fd);
    act(fd, (status < 0 || events & UV_READABLE ? CURL_CSELECT_IN : 0) |
                (events & UV_WRITABLE ? CURL_CSELECT_OUT : 0));
}

static void on_timeout(uv_timer_t *unused)
{
    (void)unused;
    act(CURL_SOCKET_TIMEOUT, 0);
}

static void free_watcher(uv_handle_t *watcher)
{
    free(watcher);
}

static int watch_socket(CURL *easy, curl_socket_t fd, int what, void *unused, void *watcher)
{
    (void)easy, (void)unused;
    if (what == CURL_POLL_REMOVE) {
        if (watcher)
            uv_close(watcher, free_watcher);
        return 0;
    }
    if (!watcher) {
        watcher = malloc(sizeof(uv_poll_t));
        if (!watcher)
            return -1;
        uv_poll_init_socket(uv_default_loop(), watcher, fd);
        curl_multi_assign(multi, fd, watcher);
    }
    int events = (what & CURL_POLL_IN ? UV_READABLE : 0) | (what & CURL_POLL_OUT ? UV_WRITABLE : 0);
    return uv_poll_start(watcher, events, on_ready);
}

static int set_timer(CURLM *unused_multi, long timeout_ms, void *unused)
{
    (void)unused_multi, (void)unused;
    if (timeout_ms < 0)
        return uv_timer_stop(&timer);
    /* libuv counts from the start of its turn, in whole milliseconds, and would fire early. */
    uv_update_time(uv_default_loop());
    return uv_timer_start(&timer, on_timeout, (uint64_t)timeout_ms + 1, 0);
}

int main(int argc, char **argv)
{
    uv_timer_init(uv_default_loop(), &timer);
    multi = curl_multi_init();
    curl_multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(multi, CURLMOPT_TIMERFUNCTION, set_timer);
    for (unfinished = 0; unfinished < argc - 1; unfinished++) {
        CURL *easy = curl_easy_init();
        curl_easy_setopt(easy, CURLOPT_URL, argv[unfinished + 1]);
        curl_multi_add_handle(multi, easy);
    }
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    curl_multi_cleanup(multi);
    return unfinished;
}
