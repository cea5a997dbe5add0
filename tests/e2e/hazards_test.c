/* What programs do to a library that lives in their process, and what they expect to find
 * unchanged. The loader's hazards are in loader_test.c. */
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/e2e/resume.h"
#include "tests/e2e/upload.h"

#define GONE_404 STEP(.status = 404, .body = "gone")
#define LONG_WAIT_429 STEP(.status = 429, .headers = "Retry-After: 20\r\n")
/* libcurl loses what it had allocated when a callback never returns. */
#define LIBCURL_LEAKS ENV("ASAN_OPTIONS=detect_leaks=0")

static struct step fail_every_other(const struct received *request, void *unused)
{
    (void)unused;
    return request->index % 2 ? OK_200 : BUSY_503;
}

static void must_retry(const struct server *server)
{
    struct client *client = client_new(server->url);
    SET(client, NOSIGNAL, 1L);
    must_int(curl_easy_perform(client->easy), CURLE_OK);
    must_str(client->body.data, "ok");
    curl_easy_cleanup(client->easy);
}

Test(hazards, constructors_and_destructors_are_served_before_and_after_ours)
{
    const char *library = build_path("libredial.so");
    const char *module = build_path("tests/hosts/lifetime_module.so");
    const char *orders[] = {text_of("%s %s", library, module), text_of("%s %s", module, library)};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        logged_forget();
        const struct child *child = RUN_WITH(
            ARGV("true"), ENV(text_of("LD_PRELOAD=%s", rig_preload_of(orders[i])),
                              text_of("URL=%s", SERVE_WITH(.pick = fail_every_other)->url)));
        must_str(child->err.data, "");
        must_str(child->out.data, "okok");
        must_str(logged("recovered", "attempts"), "2,2");
    }
}

static struct step fail_each_connection_once(const struct received *request, void *seen)
{
    const bool again = ((bool *)seen)[request->connection % 65536];
    ((bool *)seen)[request->connection % 65536] = true;
    return again ? OK_200 : BUSY_503;
}

static size_t discard(char *data, size_t size, size_t count, void *unused)
{
    (void)data, (void)unused;
    return size * count;
}

/* Copies, because curl_easy_init takes a lock of libcurl's own that a fork can leave held. */
static bool copy_recovers(CURL *model)
{
    CURL *easy = curl_easy_duphandle(model);
    long status = 0;
    curl_easy_perform(easy);
    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(easy);
    return status == 200;
}

static CURL *new_model(const struct server *server)
{
    struct client *client = client_plain(server->url);
    SET(client, WRITEFUNCTION, discard);
    SET(client, NOSIGNAL, 1L);
    return client->easy;
}

static atomic_bool forking = true;

static void *retry_meanwhile(void *model)
{
    do
        must(copy_recovers(model));
    while (forking);
    return NULL;
}

Scenario(hazards, a_child_forked_amid_other_threads_retries,
         .config = "[default]\nbase_delay = 0\nbudget = off\n")
{
    skip_under_sanitizer("a fork can leave the sanitizer's allocator locked");
    const struct server *server = SERVE_WITH(.pick = fail_each_connection_once,
                                             .context = lasting(65536), .unrecorded = true);
    CURL *model = new_model(server);
    pthread_t threads[3];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        must_int(pthread_create(&threads[i], NULL, retry_meanwhile, new_model(server)), 0);
    for (int round = 0; round < 100; round++) {
        const pid_t child = fork();
        if (child == 0)
            _exit(!copy_recovers(model));
        int status;
        must_int(waitpid(child, &status, 0), child);
        must_int(status, 0);
    }
    forking = false;
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
}

static int fork_and_make_a_handle(struct dl_phdr_info *info, size_t size, void *status)
{
    (void)info, (void)size;
    const pid_t child = fork();
    if (child == 0) {
        alarm(5);
        _exit(!curl_easy_init());
    }
    return waitpid(child, status, 0);
}

/* The child's thread has a new id, so to it the lock on the list of objects is another's. */
Scenario(hazards, a_childs_first_handle_needs_no_lock_of_the_dynamic_linkers)
{
    skip_under_sanitizer("the sanitizer takes that lock itself");
    must_int(curl_global_init(CURL_GLOBAL_DEFAULT), CURLE_OK);
    int status = -1;
    dl_iterate_phdr(fork_and_make_a_handle, &status);
    must_int(status, 0);
}

static size_t check_errno(char *data, size_t size, size_t count, void *bytes)
{
    must(errno != ENOTDIR);
    return collect_bytes(data, size, count, bytes);
}

/* Every system call of redial's fails here with an error that libcurl has no cause for. */
TransferScenario(hazards, errno_shows_none_of_our_failures, .uses_stderr = true,
                 ENV("REDIAL_LOG=file:redial.ini/log", "REDIAL_STATE=redial.ini/state"))
{
    struct client *client = client_new(SERVE(BUSY_503, OK_200, GONE_404)->url);
    errno = EDOM;
    SET(client, HEADERFUNCTION, check_errno);
    SET(client, CUSTOMREQUEST, "GET");
    must_int(client_status(client), 0);
    must_int(errno, EDOM);
    for (int round = 0; round < 2; round++) {
        must_int(client_perform(client), CURLE_OK);
        must(errno != ENOTDIR);
        must_str(client->body.data, round ? "gone" : "ok");
    }
}

Scenario(hazards, a_log_with_no_reader_raises_no_signal, ENV("REDIAL_LOG=file:/dev/stdout"))
{
    int ends[2];
    must_int(pipe(ends), 0);
    must_int(dup2(ends[1], STDOUT_FILENO), STDOUT_FILENO);
    const struct server *server = SERVE_WITH(.pick = fail_every_other);
    must_retry(server);
    char lines[1024] = "";
    must(read(ends[0], lines, sizeof lines - 1) > 0);
    must_contain(lines, "event=retry");

    close(ends[0]);
    must_retry(server);
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    must(!sigismember(&blocked, SIGPIPE));
    must(signal(SIGPIPE, SIG_DFL) == SIG_DFL);
}

static void *do_everything(void *unused)
{
    must_download(client_new(SERVE(RANGED(CUT_AT(1000)), BUSY_503, RANGED())->url));

    struct server *server = SERVE(BUSY_503, OK_200);
    struct client *client = client_new(server->url);
    SET(client, UPLOAD, 1L);
    SET(client, READDATA,
        fopen(rig_write("body", pattern_bytes(BODY_BYTES).data, BODY_BYTES), "r"));
    must_recover(client, server, 2);

    /* The deepest path: a faulty file is read and logged from inside libcurl's header callback. */
    rig_config("[default]\natempts = 2\n");
    client = client_new(SERVE(STEP(.status = 503, .delay_ms = 1100), OK_200)->url);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "ok");
    return unused;
}

TransferScenario(hazards, a_64_kib_stack_is_enough,
                 .config = SMALL_LIMIT "log_path = yes\n[rule]\nhost = 127.*\npath = /*\n")
{
    skip_under_sanitizer("a sanitizer's frames are larger");
    pthread_attr_t small;
    pthread_attr_init(&small);
    if (pthread_attr_setstacksize(&small, 64 * 1024) != 0)
        skip_test("no stack is that small here");
    /* A frame larger than the guard could step over it. */
    pthread_attr_setguardsize(&small, 1 << 20);
    pthread_t thread;
    must_int(pthread_create(&thread, &small, do_everything, NULL), 0);
    pthread_join(thread, NULL);
    must_int(logged_count("config_error"), 1);
}

static jmp_buf escape;

static size_t jump_from_data(char *data, size_t size, size_t count, void *unused)
{
    (void)data, (void)size, (void)count, (void)unused;
    longjmp(escape, 1);
}

static int jump_from_the_wait(void *unused, curl_off_t total, curl_off_t done,
                              curl_off_t upload_total, curl_off_t uploaded)
{
    (void)unused, (void)total, (void)done, (void)upload_total, (void)uploaded;
    if (logged_count("retry"))
        longjmp(escape, 1);
    return 0;
}

static void must_jump(struct client *client)
{
    SET(client, NOSIGNAL, 1L);
    if (!setjmp(escape))
        fail("no jump, but code %d", client_perform(client));
}

TransferScenario(hazards, a_jump_out_of_any_callback_harms_no_other_handle, LIBCURL_LEAKS)
{
    const CURLoption callbacks[] = {CURLOPT_WRITEFUNCTION, CURLOPT_HEADERFUNCTION,
                                    CURLOPT_READFUNCTION};
    for (size_t i = 0; i < COUNT_OF(callbacks); i++) {
        struct client *client = client_new(SERVE(BUSY_503, GONE_404)->url);
        SET(client, UPLOAD, (long)(callbacks[i] == CURLOPT_READFUNCTION));
        curl_easy_setopt(client->easy, callbacks[i], jump_from_data);
        must_jump(client);
        if (!client->loop)
            curl_easy_cleanup(client->easy);
        must_retry(SERVE(BUSY_503, OK_200));
    }
}

Scenario(hazards, after_a_jump_out_of_a_wait_a_reset_handle_works)
{
    struct server *server = SERVE(LONG_WAIT_429, BUSY_503, STEP());
    struct client *client = client_new(server->url);
    SET(client, XFERINFOFUNCTION, jump_from_the_wait);
    SET(client, NOPROGRESS, 0L);
    must_jump(client);
    curl_easy_reset(client->easy);
    SET(client, URL, server->url);
    must_int(client_perform(client), CURLE_OK);
    must_int(client_status(client), 200);
    must_str(logged("abort", "reason"), "cancelled");
}

Test(hazards, exceptions_pass_through)
{
    const struct child *child = RUN_WITH(
        ARGV(build_path("tests/hosts/thrower"), SERVE(BUSY_503, OK_200)->url, SERVE(GONE_404)->url,
             SERVE(LONG_WAIT_429)->url, SERVE(BUSY_503, OK_200)->url),
        LIBCURL_LEAKS);
    must_str(child->err.data, "");
    must_str(child->out.data, "caught write\ncaught header\ncaught progress\nokcode 0\n");
}

static int lowest_free_descriptor(void)
{
    const int fd = dup(STDIN_FILENO);
    close(fd);
    return fd;
}

static int open_descriptors(void)
{
    int count = 0;
    for (int fd = 0; fd < 256; fd++)
        count += fcntl(fd, F_GETFD) >= 0;
    return count;
}

Scenario(hazards, no_descriptor_is_kept_or_used_again)
{
    const struct server *server = SERVE_WITH(.pick = fail_every_other);
    const int before = open_descriptors();
    must_retry(server);
    wait_until(open_descriptors() == before);

    const int file = open(rig_write_text("mine", ""), O_WRONLY | O_APPEND);
    while (lowest_free_descriptor() < 64)
        must(dup(file) >= 0);
    const int filled = open_descriptors();
    nap_ms(1100); /* so that the config and the state file get another look */
    must_retry(server);
    wait_until(open_descriptors() == filled);
    must_str(rig_read("mine").data, "");
    must_int(logged_count("recovered"), 2);
}

Scenario(hazards, the_programs_random_numbers_stay_its_own)
{
    /* NOLINTBEGIN(cert-msc30-c,cert-msc32-c,cert-msc50-cpp,cert-msc51-cpp): that is the point */
    srand(1);
    const int expected = rand();
    srand(1);
    must_retry(SERVE(BUSY_503, OK_200));
    must_int(rand(), expected);
    /* NOLINTEND(cert-msc30-c,cert-msc32-c,cert-msc50-cpp,cert-msc51-cpp) */
}

Test(hazards, nothing_is_imported_that_shares_the_programs_state_locks_or_ends_it)
{
    const char *imports =
        RUN_WITH(ARGV("nm", "-Du", "--without-symbol-versions", build_path("libredial.so")),
                 .bare = true)
            ->out.data;
    must_contain(imports, " calloc\n");
    const char *const banned[] = {
        "openlog",   "syslog",        "closelog",       "setlogmask",
        "rand",      "srand",         "random",         "srandom",
        "drand48",   "strtok",        "setlocale",      "setenv",
        "signal",    "sigaction",     "alarm",          "umask",
        "chdir",     "exit",          "_exit",          "abort",
        "raise",     "__assert_fail", "pthread_create", "pthread_mutex_lock",
        "localtime", "localtime_r"};
    for (size_t i = 0; i < COUNT_OF(banned); i++)
        must_lack(imports, text_of(" %s\n", banned[i]));
}

/* As a daemon does once it has started. process_test.c has the program that is setuid from birth.
 */
Scenario(hazards, retries_go_on_after_giving_up_root, ENV("ASAN_OPTIONS=detect_leaks=0"))
{
    enum { NOBODY = 65534 };
    const struct server *server = SERVE_WITH(.pick = fail_every_other);
    must_retry(server);
    must_int(chmod(rig_path(""), 0755), 0);
    must_int(chmod(rig_path("redial.ini"), 0644), 0);
    if (geteuid() != 0 || setuid(NOBODY) != 0)
        skip_test("only root can become another user");
    nap_ms(1100);
    must_retry(server);
    must_int(logged_count("recovered"), 2);
    must_int(logged_count("state_error"), 1);
}
