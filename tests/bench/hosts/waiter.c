/* Usage: waiter multi|socket_action URL COUNT
 * Adds COUNT transfers to one multi handle, a few at a time, and finishes them. Prints the
 * processor nanoseconds that took, and the heap bytes and transfers running once all were added. */
#include "tests/bench/stopwatch.h"
#include "tests/support/check.h"
#include "tests/support/loop.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum { AT_A_TIME = 20, TURN_LIMIT_MS = 1000 };

static size_t heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static bool any_on_the_wire(const struct loop *loop)
{
    fd_set readable = {0}, writable = {0}, broken = {0};
    int highest = -1;
    curl_multi_fdset(loop->multi, &readable, &writable, &broken, &highest);
    return highest >= 0;
}

static void add(struct loop *loop, const char *url, long number)
{
    char address[256];
    snprintf(address, sizeof address, "%s/%ld", url, number);
    CURL *easy = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_URL, address);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    loop_add(loop, easy);
}

static void add_all(struct loop *loop, const char *url, long count)
{
    for (long added = 0; added < count;) {
        for (int i = 0; i < AT_A_TIME && added < count; i++)
            add(loop, url, added++);
        do
            loop_turn(loop, TURN_LIMIT_MS);
        while (any_on_the_wire(loop));
    }
}

/* As a program would: libcurl's own work in a turn grows with the handles that it holds. */
static void finish_all(struct loop *loop)
{
    for (size_t done = 0; loop->running;) {
        loop_turn(loop, TURN_LIMIT_MS);
        for (; done < loop->completion_count; done++) {
            must_int(loop->completions[done].code, CURLE_OK);
            curl_multi_remove_handle(loop->multi, loop->completions[done].easy);
            curl_easy_cleanup(loop->completions[done].easy);
        }
    }
}

int main(int argc, char **argv)
{
    must_int(argc, 4);
    curl_global_init(CURL_GLOBAL_DEFAULT);
    struct loop *loop = loop_new(strcmp(argv[1], "multi") == 0 ? DRIVER_POLL : DRIVER_SOCKET);
    curl_multi_setopt(loop->multi, CURLMOPT_MAX_TOTAL_CONNECTIONS, (long)LOOP_MAX_SOCKETS);
    /* Or the first transfer's one-off costs would flatter the larger count. */
    add_all(loop, text_of("%s/warm-up", argv[2]), AT_A_TIME);
    loop_run(loop);

    size_t heap_before = heap_bytes();
    int64_t began_ns = stopwatch_ns(CLOCK_PROCESS_CPUTIME_ID);
    add_all(loop, argv[2], strtol(argv[3], NULL, 10));
    size_t grown = heap_bytes() - heap_before - loop->messages.capacity;
    int running = loop->running;
    finish_all(loop);
    printf("%" PRId64 " %zu %d\n", stopwatch_ns(CLOCK_PROCESS_CPUTIME_ID) - began_ns, grown,
           running);
    return 0;
}
