/* Usage: worker STYLE URL HTTP_VERSION BYTES
 * For each number on standard input, makes that many transfers of BYTES each, and prints the
 * nanoseconds that they took. worker.php and worker.py do the same. */
#include "tests/bench/stopwatch.h"
#include "tests/support/check.h"
#include "tests/support/loop.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 16 };

struct caller {
    CURL *easy;
    long batch, serial;
    size_t moved_bytes;
};

static const char *url;
static long http_version;
static size_t body_bytes;
static struct curl_slist *headers;
static struct loop *loop;

static size_t drop(char *data, size_t size, size_t count, void *moved_bytes)
{
    (void)data;
    if (moved_bytes)
        *(size_t *)moved_bytes += size * count;
    return size * count;
}

static size_t produce(char *data, size_t size, size_t count, void *user)
{
    struct caller *caller = user;
    size_t left = body_bytes - caller->moved_bytes;
    size_t piece = size * count < left ? size * count : left;
    memset(data, 'x', piece);
    caller->moved_bytes += piece;
    return piece;
}

/* As an HTTP client library does it: a reset, and every option again for each request. */
static void prepare(struct caller *caller)
{
    char address[256];
    snprintf(address, sizeof address, "%s?item=%ld", url, caller->serial++);
    CURL *easy = caller->easy;
    caller->moved_bytes = 0;
    curl_easy_reset(easy);
    curl_easy_setopt(easy, CURLOPT_URL, address);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, drop);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, &caller->moved_bytes);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, drop);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT, 60L);
    if (strncmp(url, "https:", 6) == 0) {
        curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, http_version);
        curl_easy_setopt(easy, CURLOPT_CAINFO, "cert.pem");
    }
}

static void perform(struct caller *caller)
{
    must_int(curl_easy_perform(caller->easy), CURLE_OK);
    must_int(caller->moved_bytes, body_bytes);
}

static void get(struct caller *caller)
{
    prepare(caller);
    perform(caller);
}

static void get_in_loop(struct caller *caller)
{
    prepare(caller);
    loop_add(loop, caller->easy);
    loop_run(loop);
    curl_multi_remove_handle(loop->multi, caller->easy);
    must_int(caller->moved_bytes, body_bytes);
}

static void get_with_new_handle(struct caller *caller)
{
    caller->easy = curl_easy_init();
    get(caller);
    curl_easy_cleanup(caller->easy);
}

static void put(struct caller *caller)
{
    prepare(caller);
    curl_easy_setopt(caller->easy, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(caller->easy, CURLOPT_INFILESIZE_LARGE, (curl_off_t)body_bytes);
    curl_easy_setopt(caller->easy, CURLOPT_READFUNCTION, produce);
    curl_easy_setopt(caller->easy, CURLOPT_READDATA, caller);
    perform(caller);
}

static const struct style {
    const char *name;
    void (*transfer)(struct caller *caller);
    enum driver driver;
    int callers;
} STYLES[] =
    {
        {"easy", get, DRIVER_EASY, 1},
        {"multi", get_in_loop, DRIVER_POLL, 1},
        {"socket_action", get_in_loop, DRIVER_SOCKET, 1},
        {"new_handle", get_with_new_handle, DRIVER_EASY, 1},
        {"threads", get, DRIVER_EASY, THREADS},
        {"upload", put, DRIVER_EASY, 1},
},
  *style = STYLES;

static void *run_batch(void *argument)
{
    struct caller *caller = argument;
    for (long i = 0; i < caller->batch; i++)
        style->transfer(caller);
    return NULL;
}

static void run_callers(struct caller *callers, long transfers)
{
    const int count = style->callers;
    pthread_t threads[THREADS];
    for (int i = 0; i < count; i++)
        callers[i].batch = transfers / count;
    for (int i = 1; i < count; i++)
        must_int(pthread_create(&threads[i], NULL, run_batch, &callers[i]), 0);
    run_batch(callers);
    for (int i = 1; i < count; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    must_int(argc, 5);
    while (strcmp(style->name, argv[1]) != 0)
        must(++style < STYLES + COUNT_OF(STYLES));
    url = argv[2];
    http_version = strtol(argv[3], NULL, 10);
    body_bytes = strtoull(argv[4], NULL, 10);
    curl_global_init(CURL_GLOBAL_DEFAULT);
    headers = curl_slist_append(NULL, "Accept: application/json");
    if (style->driver != DRIVER_EASY)
        loop = loop_new(style->driver);
    /* With new handles the first batch includes the process's first curl_easy_init. */
    static struct caller callers[THREADS];
    for (int i = 0; i < style->callers && style->transfer != get_with_new_handle; i++)
        callers[i].easy = curl_easy_init();

    for (char line[32]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        int64_t began_ns = stopwatch_ns(CLOCK_MONOTONIC);
        run_callers(callers, strtol(line, NULL, 10));
        printf("%" PRId64 "\n", stopwatch_ns(CLOCK_MONOTONIC) - began_ns);
    }
    if (http_version == CURL_HTTP_VERSION_2_0) {
        long spoken = 0;
        curl_easy_getinfo(callers->easy, CURLINFO_HTTP_VERSION, &spoken);
        must_int(spoken, http_version);
    }
    return 0;
}
