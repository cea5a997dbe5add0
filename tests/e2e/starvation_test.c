/* Each of the library's allocations fails in turn, first alone and then with all that follow. A
 * transfer may lose its retry by that, and nothing else. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/e2e/resume.h"
#include "tests/e2e/upload.h"

#define STARVED_LIBRARY "tests/starved/libredial.so"
#define PLENTY "[default]\nbase_delay = 0\nbudget = off\n"

static bool starved; /* an allocation has failed in this process */
static bool counting = true;

static bool fails(void)
{
    static long count;
    const char *first = getenv("FAIL_FIRST"), *last = getenv("FAIL_LAST");
    must(first && last);
    if (!counting || ++count < strtol(first, NULL, 10) || count > strtol(last, NULL, 10))
        return false;
    starved = true;
    errno = ENOMEM;
    return true;
}

#define WRAP(type, name, failure, parameters, ...)                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        return fails() ? (failure) : name(__VA_ARGS__);                                            \
    }

WRAP(void *, malloc, NULL, (size_t size), size)
WRAP(void *, calloc, NULL, (size_t count, size_t size), count, size)
WRAP(void *, realloc, NULL, (void *old, size_t size), old, size)
WRAP(void *, aligned_alloc, NULL, (size_t alignment, size_t size), alignment, size)
WRAP(char *, strdup, NULL, (const char *text), text)
WRAP(char *, strndup, NULL, (const char *text, size_t size), text, size)
WRAP(void *, mmap64, MAP_FAILED, (void *at, size_t size, int access, int flags, int fd, off_t from),
     at, size, access, flags, fd, from)

/* Until a run in which nothing fails, which has to recover. */
static void starve_in_turn(struct scenario scenario)
{
    const char *preload = text_of("LD_PRELOAD=%s", rig_preload_of(build_path(STARVED_LIBRARY)));
    for (int first = 1;; first++) {
        for (int lasting_on = 0; lasting_on <= 1; lasting_on++) {
            const char *env[] = {preload, text_of("FAIL_FIRST=%d", first),
                                 text_of("FAIL_LAST=%d", lasting_on ? INT32_MAX : first), NULL};
            scenario.env = env;
            scenario_run(&scenario);
            if (access(rig_path("fed"), F_OK) == 0) {
                must_at_least(first, 3);
                return;
            }
        }
    }
}

#define STARVE_WITH(name_, suffix, how, text)                                                      \
    Test(starvation, name_##_##suffix)                                                             \
    {                                                                                              \
        starve_in_turn(                                                                            \
            (struct scenario){.name = "starvation/" #name_, .driver = (how), .config = (text)});   \
    }

#define Starvation(name, config)                                                                   \
    STARVE_WITH(name, easy, DRIVER_EASY, config)                                                   \
    STARVE_WITH(name, multi, DRIVER_SOCKET, config)                                                \
    STARVED_BODY(name)

#define STARVED_BODY(name)                                                                         \
    static void name(void);                                                                        \
    SCENARIO_BODY(starvation, name)                                                                \
    {                                                                                              \
        name();                                                                                    \
        if (!starved)                                                                              \
            rig_write_text("fed", "");                                                             \
    }                                                                                              \
    static void name(void)

Test(starvation, no_allocator_escapes_it)
{
    const char *imports =
        RUN_WITH(ARGV("nm", "-Du", build_path(STARVED_LIBRARY)), .bare = true)->out.data;
    must_contain(imports, "__wrap_calloc");
    const char *const families[] = {"alloc@",   "allocarray", "dup",    "mmap",
                                    "memalign", "asprintf",   "getline"};
    for (const char *line = strtok((char *)imports, "\n"); line; line = strtok(NULL, "\n"))
        for (size_t i = 0; i < COUNT_OF(families); i++)
            if (!strstr(line, " __wrap_") && !strstr(line, "san_"))
                must_lack(line, families[i]);
}

/* For a server that answers BUSY_503 and then OK_200. */
static void must_have_one_whole_reply(const struct client *client, struct server *server)
{
    const bool retried = server_count(server) == 2;
    must(retried || starved);
    must_int(client_status(client), retried ? 200 : 503);
    must_str(client->headers.data, retried ? OK_200_HEAD : BUSY_503_HEAD);
    must_str(client->body.data, retried ? "ok" : "busy");
}

static void must_complete(struct client *client, struct server *server)
{
    must_int(client_perform(client), CURLE_OK);
    must_have_one_whole_reply(client, server);
}

/* So that a leak checker sees what a failure left behind. */
static void clean_up(struct client *client)
{
    curl_easy_cleanup(client->easy);
    if (client->loop)
        curl_multi_cleanup(client->loop->multi);
}

static void must_fetch(void)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    struct client *client = client_new(server->url);
    must_complete(client, server);
    clean_up(client);
}

Starvation(a_get_and_its_copy,
           PLENTY "log_path = yes\n[rule]\npath = /*\ntransient.body = 503 busy\n")
{
    struct server *server = SERVE(BUSY_503, OK_200);
    struct client *client = client_new(server->url);
    SET(client, REFERER, "http://127.0.0.1/before");
    must_complete(client, server);

    CURL *original = client->easy;
    client->easy = curl_easy_duphandle(original);
    curl_easy_cleanup(original);
    server = SERVE(BUSY_503, OK_200);
    SET(client, URL, server->url);
    must_complete(client, server);
    clean_up(client);
}

Starvation(a_keyless_write_is_never_doubled, PLENTY)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    struct client *client = client_new(server->url);
    SET(client, CUSTOMREQUEST, "PATCH");
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "busy");
    must_int(server_count(server), 1);
    clean_up(client);
}

Starvation(an_injected_key, PLENTY "[rule]\nmethod = POST\ninject_key = yes\n")
{
    struct server *server = SERVE(DROP, STEP(.status = 429));
    struct client *client = client_new(server->url);
    SET(client, POSTFIELDS, "amount=1");
    must_int(client_perform(client), CURLE_GOT_NOTHING);
    must_int(client_status(client), 0);
    must(client->error[0]);
    must(server_count(server) > 1 || starved);
    const char *key = received_header(server_request(server, 0), "Idempotency-Key");
    for (size_t i = 1; i < server_count(server); i++) {
        must(key);
        must_str(received_header(server_request(server, i), "Idempotency-Key"), key);
    }
    clean_up(client);
}

static void must_send_the_body(struct client *client, struct server *server)
{
    client_header(client, "Expect:");
    must_complete(client, server);
    for (size_t i = 0; i < server_count(server); i++) {
        const struct bytes sent = server_request(server, i)->body;
        must(memmem(sent.data, sent.size, pattern_bytes(BODY_BYTES).data, BODY_BYTES));
        must_int(sent.size, server_request(server, 0)->body.size);
    }
    clean_up(client);
}

static void must_upload(curl_seek_callback seek)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    struct client *client = client_new(server->url);
    struct source *source = new_source();
    SET(client, UPLOAD, 1L);
    SET(client, READFUNCTION, read_source);
    SET(client, READDATA, source);
    SET(client, SEEKFUNCTION, seek);
    SET(client, SEEKDATA, source);
    must_send_the_body(client, server);
}

Starvation(a_recorded_upload, PLENTY)
{
    must_upload(NULL);
}

Starvation(a_rewound_upload, PLENTY "replay_limit = 100KiB\n")
{
    must_upload(seek_source);
}

static int frees;

static void count_free(void *source)
{
    (void)source;
    frees++;
}

Starvation(a_nested_mime_body, PLENTY)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    struct client *client = client_new(server->url);
    curl_mime *outer = curl_mime_init(client->easy), *inner = curl_mime_init(client->easy);
    curl_mime_filedata(curl_mime_addpart(outer), rig_path("redial.ini"));
    curl_mime_data_cb(curl_mime_addpart(inner), BODY_BYTES, read_source, NULL, count_free,
                      new_source());
    curl_mime_subparts(curl_mime_addpart(outer), inner);
    SET(client, MIMEPOST, outer);
    client_header(client, "Idempotency-Key: 1");
    must_send_the_body(client, server);
    curl_mime_free(outer);
    must_int(frees, 1);
}

Starvation(a_resume, PLENTY)
{
    struct server *server =
        SERVE(RANGED(CUT_AT(1000), .headers = "Content-Type: text/plain\r\n"), BUSY_503, RANGED());
    struct client *client = client_new(server->url);
    const CURLcode code = client_perform(client);
    must(code == CURLE_OK || (starved && code == CURLE_PARTIAL_FILE));
    must_int(client->body.size, code == CURLE_OK ? FILE_BYTES : 1000);
    must_be_part_of_file(client->body, 0);
    must_int(client_status(client), 200);
    must_int(client_offset(client, CURLINFO_SIZE_DOWNLOAD_T), client->body.size);
    must_int(occurrences(client->headers.data, "HTTP/"), 1);
    clean_up(client);
}

STARVE_WITH(many_at_once, multi, DRIVER_WAIT, PLENTY)
STARVED_BODY(many_at_once)
{
    struct loop *loop = loop_new(current_driver);
    struct server *servers[3];
    struct client *clients[COUNT_OF(servers)];
    for (size_t i = 0; i < COUNT_OF(servers); i++) {
        servers[i] = SERVE(BUSY_503, OK_200);
        clients[i] = client_new(servers[i]->url);
    }
    for (size_t i = 0; i < COUNT_OF(servers); i++)
        loop_add(loop, clients[i]->easy);
    loop_run(loop);
    for (size_t i = 0; i < COUNT_OF(servers); i++) {
        must_int(loop_result(loop, clients[i]->easy), CURLE_OK);
        must_have_one_whole_reply(clients[i], servers[i]);
        clean_up(clients[i]);
    }
    curl_multi_cleanup(loop->multi);
}

STARVE_WITH(a_reload, easy, DRIVER_EASY, PLENTY)
STARVED_BODY(a_reload)
{
    counting = false;
    must_fetch();
    rig_config(PLENTY "[rule]\nhost = 127.*\npath = /*\n");
    nap_ms(1100);
    counting = true;
    must_fetch();
    counting = false;
    /* A shortage is not held against the file. */
    while (!logged_count("config_loaded")) {
        nap_ms(200);
        must_fetch();
    }
}
