/* Many transfers on many threads, among faults, reloads and forks. */
#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/differential/amount.h"
#include "tests/differential/dice.h"
#include "tests/differential/errand.h"
#include "tests/support/scenario.h"

enum {
    THREAD_COUNT = 16,
    CALLERS_PER_MULTI = 4,
    ROUND_COUNT = 10,
    WARM_ROUNDS = 2,
    FORK_GAP_MS = 50,
    /* Under 3 bytes a transfer in a run of a million. Open connections and buffers vary by less. */
    HEAP_SLACK_BYTES = 2 << 20,
    RESIDENT_SLACK_BYTES = 16 << 20,
};

#define CONFIG(inject_key, more)                                                                   \
    "[default]\nbase_delay = 1ms\nmax_time = 10m\nbudget = 1000000\nbudget_ratio = 1\n" more       \
    "[posts]\nmethod = POST\ninject_key = " inject_key "\n"

static const char *const configs[] = {
    CONFIG("no", ""),
    CONFIG("yes", "replay_limit = 1KiB\npersistent.body = 503 never\n"),
};

struct caller {
    CURL *easy;
    struct dice dice;
    struct errand errand;
    size_t sent, received;
};

struct worker {
    pthread_t thread;
    CURLM *multi; /* NULL for curl_easy_perform */
    struct caller callers[CALLERS_PER_MULTI];
};

static int port;
static struct curl_slist no_expect = {.data = (char[]){"Expect:"}};
static _Atomic int64_t unclaimed, completed;

static long status_of(const struct caller *caller)
{
    long status = 0;
    curl_easy_getinfo(caller->easy, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static size_t on_write(char *data, size_t size, size_t count, void *user)
{
    struct caller *caller = user;
    if (status_of(caller) == 200)
        must(is_pattern(data, caller->errand.serial + caller->received, size * count));
    caller->received += size * count;
    return size * count;
}

static size_t on_read(char *into, size_t size, size_t count, void *user)
{
    struct caller *caller = user;
    const size_t left = caller->errand.size - caller->sent;
    const size_t given = left < size * count ? left : size * count;
    pattern_fill(into, caller->errand.serial + caller->sent, given);
    caller->sent += given;
    return given;
}

static int on_seek(void *user, curl_off_t offset, int origin)
{
    must_int(origin, SEEK_SET);
    ((struct caller *)user)->sent = (size_t)offset;
    return CURL_SEEKFUNC_OK;
}

static void draw_errand(struct caller *caller)
{
    struct dice *dice = &caller->dice;
    struct errand *errand = &caller->errand;
    errand->serial++;
    errand->kind = ONE_OF(dice, uint64_t, ERRAND_GET, ERRAND_GET, ERRAND_PUT, ERRAND_POST);
    errand->size = 2 + roll(dice, one_in(dice, 50) ? MOST_ERRAND_BYTES - 2 : 2000);
    errand->mishap = one_in(dice, 10) ? 1 + roll(dice, MISHAP_NOT_FOUND) : MISHAP_NONE;
    /* Only a GET is resumed, and libcurl itself repeats a POST whose connection is reset. */
    if ((errand->mishap == MISHAP_CUT && errand->kind != ERRAND_GET) ||
        (errand->mishap == MISHAP_RESET && errand->kind == ERRAND_POST))
        errand->mishap = MISHAP_BUSY;
    caller->sent = caller->received = 0;
}

static void renew_handle(struct caller *caller)
{
    CURL *old = caller->easy;
    if (!old || one_in(&caller->dice, 200)) {
        caller->easy =
            old && one_in(&caller->dice, 2) ? curl_easy_duphandle(old) : curl_easy_init();
        curl_easy_cleanup(old);
    } else if (one_in(&caller->dice, 10)) {
        curl_easy_reset(old);
    }
}

static void prepare(struct caller *caller)
{
    draw_errand(caller);
    renew_handle(caller);
    const struct errand *errand = &caller->errand;
    char url[128];
    snprintf(url, sizeof url,
             "http://127.0.0.1:%d/%" PRIu64 "/%" PRIu64 "/%" PRIu64 "/%" PRIu64 "/%" PRIu64, port,
             errand->caller, errand->serial, errand->kind, errand->mishap, errand->size);
    SET(caller, URL, url);
    SET(caller, NOSIGNAL, 1L);
    SET(caller, PRIVATE, caller);
    SET(caller, HTTPHEADER, &no_expect);
    SET(caller, WRITEFUNCTION, on_write);
    SET(caller, WRITEDATA, caller);
    SET(caller, READFUNCTION, on_read);
    SET(caller, READDATA, caller);
    SET(caller, SEEKFUNCTION, on_seek);
    SET(caller, SEEKDATA, caller);
    SET(caller, INFILESIZE, (long)errand->size);
    SET(caller, POSTFIELDSIZE, (long)errand->size);
    SET(caller, UPLOAD, (long)(errand->kind == ERRAND_PUT));
    if (errand->kind == ERRAND_POST)
        SET(caller, POST, 1L);
}

static void check(const struct caller *caller, CURLcode code)
{
    const struct errand *errand = &caller->errand;
    const long status = status_of(caller);
    must_int(code, CURLE_OK);
    /* Whether a POST has a key depends on the config of the moment. */
    if (status != 503 || errand->kind != ERRAND_POST || errand->mishap != MISHAP_BUSY)
        must_int(status, errand->mishap == MISHAP_NOT_FOUND ? 404 : 200);
    must_int(caller->received, status == 200 ? errand->size : strlen("no"));
    completed++;
}

static void perform(struct caller *caller)
{
    prepare(caller);
    check(caller, curl_easy_perform(caller->easy));
}

static bool claim(void)
{
    return unclaimed-- > 0;
}

static bool add_errand(const struct worker *worker, struct caller *caller)
{
    if (!claim())
        return false;
    prepare(caller);
    must_int(curl_multi_add_handle(worker->multi, caller->easy), CURLM_OK);
    return true;
}

static void work_by_multi(struct worker *worker)
{
    int busy = 0, ignored;
    for (size_t i = 0; i < CALLERS_PER_MULTI; i++)
        busy += add_errand(worker, &worker->callers[i]);
    while (busy) {
        must_int(curl_multi_wait(worker->multi, NULL, 0, PATIENCE_MS, NULL), CURLM_OK);
        must_int(curl_multi_perform(worker->multi, &ignored), CURLM_OK);
        for (const CURLMsg *done; (done = curl_multi_info_read(worker->multi, &ignored));) {
            char *private;
            curl_easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, &private);
            struct caller *caller = (struct caller *)private;
            check(caller, done->data.result);
            must_int(curl_multi_remove_handle(worker->multi, caller->easy), CURLM_OK);
            busy -= !add_errand(worker, caller);
        }
    }
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    if (worker->multi)
        work_by_multi(worker);
    while (claim())
        perform(&worker->callers[0]);
    return NULL;
}

/* The child starts with whatever the other threads were in the middle of. */
static void fork_and_transfer(void)
{
    enum { CHILD_TRANSFERS = 20 };
    static uint64_t serial;
    serial += CHILD_TRANSFERS;
    const pid_t pid = fork();
    must(pid >= 0);
    if (!pid) {
        struct caller caller = {.dice = dice_from(serial),
                                .errand = {.caller = MOST_CALLERS - 1, .serial = serial}};
        for (int i = 0; i < CHILD_TRANSFERS; i++)
            perform(&caller);
        _exit(0);
    }
    int status = -1;
    must_int(waitpid(pid, &status, 0), pid);
    must_int(status, 0);
}

/* Asks for the config that is not in force, as the server's POSTs show. */
static void disturb(void)
{
    static size_t wanted;
    static int64_t posts_before;
    const _Atomic int64_t *posts[] = {&errand_counts.keyless_posts, &errand_counts.keyed_posts};
    if (*posts[wanted] > posts_before + MOST_CALLERS) {
        wanted = !wanted;
        posts_before = *posts[wanted];
        rig_config(configs[wanted]);
    }
    if (!*sanitizer_runtime()) /* a fork can leave its allocator locked */
        fork_and_transfer();
    nap_ms(FORK_GAP_MS);
}

static void run_round(struct worker *workers, int64_t transfers)
{
    const int64_t goal = completed + transfers;
    unclaimed = transfers;
    for (size_t i = 0; i < THREAD_COUNT; i++)
        must_int(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    while (unclaimed > 0)
        disturb();
    for (size_t i = 0; i < THREAD_COUNT; i++)
        must_int(pthread_join(workers[i].thread, NULL), 0);
    must_int(completed, goal);
}

struct memory {
    int64_t heap_bytes, resident_bytes;
};

/* A sanitizer's allocator reports no heap, and keeps freed memory resident on purpose. */
static struct memory measure(void)
{
    const struct mallinfo2 heap = mallinfo2();
    char line[128];
    FILE *file = fopen("/proc/self/statm", "re");
    must(file && fgets(line, sizeof line, file));
    fclose(file);
    const int64_t pages = heap.uordblks ? strtoll(strchr(line, ' '), NULL, 10) : 0;
    return (struct memory){(int64_t)(heap.uordblks + heap.hblkhd), pages * getpagesize()};
}

static struct worker *hire_workers(void)
{
    const uint64_t seed = (uint64_t)amount("SEED", 1);
    struct worker *workers = lasting(THREAD_COUNT * sizeof *workers);
    for (size_t i = 0; i < THREAD_COUNT * CALLERS_PER_MULTI; i++)
        workers[i / CALLERS_PER_MULTI].callers[i % CALLERS_PER_MULTI] =
            (struct caller){.dice = dice_from(seed * MOST_CALLERS + i), .errand.caller = i};
    for (size_t i = 0; i < THREAD_COUNT; i += 2)
        workers[i].multi = curl_multi_init();
    return workers;
}

Scenario(endurance, no_wrong_byte_and_flat_memory, .config = configs[0],
         .limit_ms = PATIENCE_MS * (int)(4 + amount("TRANSFERS", 0) / 10000),
         ENV("REDIAL_LOG=file:/dev/null", text_of("SEED=%" PRId64, amount("SEED", 1)),
             text_of("TRANSFERS=%" PRId64, amount("TRANSFERS", 20000))))
{
    must_int(curl_global_init(CURL_GLOBAL_ALL), CURLE_OK);
    port = errand_server_start();
    struct worker *workers = hire_workers();
    const int64_t round_transfers = amount("TRANSFERS", 0) / ROUND_COUNT + 1;
    struct memory warm = {0};
    /* A short run goes on until a reload has taken effect. */
    const int64_t give_up_ms = clock_ms() + PATIENCE_MS;
    for (int round = 0;
         round < ROUND_COUNT || (!errand_counts.keyed_posts && clock_ms() < give_up_ms); round++) {
        if (round == WARM_ROUNDS)
            warm = measure();
        run_round(workers, round_transfers);
    }
    const struct memory last = measure();
    must_between(last.heap_bytes, 0, warm.heap_bytes + HEAP_SLACK_BYTES);
    must_between(last.resident_bytes, 0, warm.resident_bytes + RESIDENT_SLACK_BYTES);
    must(errand_counts.repeats && errand_counts.resumes);
    must(errand_counts.keyed_posts && errand_counts.keyless_posts);
}
