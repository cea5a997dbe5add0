/* Input without an end, or past a limit, is dealt with in little memory. Each server here would go
 * on for ever, so a test that ends has shown that redial stops. */
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/e2e/resume.h"

enum {
    CAP_BYTES = 256 << 20, /* mostly the stacks of the servers' threads */
    GROWTH_LIMIT_KIB = 16 << 10,
    HEADER_PATIENCE_BYTES = 2 << 20,
    BODY_PATIENCE_BYTES = 128 << 20,
};

struct flood {
    const char *opening, *refrain;
};

static bool pour(struct wire *wire, const struct received *request, void *context)
{
    (void)request;
    const struct flood *flood = context;
    struct bytes batch = NO_BYTES;
    while (batch.size < 65536)
        bytes_add(&batch, flood->refrain, strlen(flood->refrain));
    bool open = wire_print(wire, "%s", flood->opening);
    while (open)
        open = wire_send(wire, batch.data, batch.size);
    return false;
}

#define FLOOD(opening, refrain, ...)                                                               \
    SERVE_WITH(STEPS(__VA_ARGS__), .context = flood_of(opening, refrain))
#define POUR STEP(.answer = pour)

static struct flood *flood_of(const char *opening, const char *refrain)
{
    struct flood *flood = lasting(sizeof *flood);
    *flood = (struct flood){opening, refrain};
    return flood;
}

static const char *long_line(void)
{
    return text_of("X-Filler: %0200d\r\n", 0);
}

static long peak_kib(void)
{
    char status[4096] = "";
    FILE *file = fopen("/proc/self/status", "re");
    must(file && fread(status, 1, sizeof status - 1, file));
    fclose(file);
    return strtol(strstr(status, "VmHWM:") + strlen("VmHWM:"), NULL, 10);
}

/* A sanitizer maps terabytes and holds on to freed memory, so there only the outcome counts. */
static CURLcode perform_capped(struct client *client)
{
    if (*sanitizer_runtime())
        return client_perform(client);
    must_int(setrlimit(RLIMIT_DATA, &(struct rlimit){CAP_BYTES, CAP_BYTES}), 0);
    const long before_kib = peak_kib();
    const CURLcode code = client_perform(client);
    must(peak_kib() - before_kib < GROWTH_LIMIT_KIB);
    return code;
}

static size_t take_until_weary(char *data, size_t size, size_t count, void *patience_bytes)
{
    (void)data;
    long *left = patience_bytes;
    *left -= (long)(size * count);
    return *left < 0 ? 0 : size * count;
}

static long header_patience, body_patience;

/* A program that keeps nothing, and gives up by itself in the end. */
static struct client *wary(const struct server *server)
{
    struct client *client = client_plain(server->url);
    header_patience = HEADER_PATIENCE_BYTES;
    body_patience = BODY_PATIENCE_BYTES;
    SET(client, HEADERFUNCTION, take_until_weary);
    SET(client, HEADERDATA, &header_patience);
    SET(client, WRITEFUNCTION, take_until_weary);
    SET(client, WRITEDATA, &body_patience);
    return client;
}

TransferScenario(excess, endless_headers_reach_the_program_or_libcurls_limit)
{
    const char *const openings[] = {"HTTP/1.1 200 OK\r\n", "HTTP/1.1 503 Busy\r\n",
                                    "HTTP/1.1 302 Found\r\n", "HTTP/1.1 401 Who\r\n"};
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        must(perform_capped(wary(FLOOD(openings[i], long_line(), POUR))) != CURLE_OK);
        must(header_patience < HEADER_PATIENCE_BYTES - 100000);
    }
}

TransferScenario(excess, so_does_one_endless_line)
{
    must(perform_capped(wary(FLOOD("HTTP/1.1 503 Busy\r\nX-Filler: ", "x", POUR))) != CURLE_OK);
}

TransferScenario(excess, an_endless_error_body_is_cut_but_for_the_last,
                 .config = FAST "attempts = 3\ntransient.body = 503 never\n")
{
    struct server *server = FLOOD("HTTP/1.1 503 Busy\r\n\r\n", "x", POUR);
    must_int(perform_capped(wary(server)), CURLE_WRITE_ERROR);
    must(body_patience < 0);
    must_int(server_count(server), 3);
}

TransferScenario(excess, endless_trailers_of_a_dropped_reply_are_cut)
{
    struct server *server = FLOOD("HTTP/1.1 503 Busy\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n",
                                  long_line(), POUR, OK_200);
    struct client *client = client_new(server->url);
    must_int(perform_capped(client), CURLE_OK);
    must_str(client->headers.data, OK_200_HEAD);
}

/* The program sees none of these, so it could not stop them. */
TransferScenario(excess, an_endless_answer_to_a_resume_is_cut)
{
    const struct flood floods[] = {
        {"HTTP/1.1 206 Partial Content\r\n", long_line()},
        {"HTTP/1.1 503 Busy\r\n", long_line()},
        {"", "HTTP/1.1 103 Early Hints\r\n\r\n"},
        {"HTTP/1.1 404 Gone\r\n\r\n", "x"},
        {"HTTP/1.1 200 OK\r\n\r\n", "x"},
    };
    for (size_t i = 0; i < COUNT_OF(floods); i++) {
        struct client *client = client_new(
            FLOOD(floods[i].opening, floods[i].refrain, RANGED(CUT_AT(1000)), POUR)->url);
        must_int(perform_capped(client), CURLE_PARTIAL_FILE);
        must_int(client->body.size, 1000);
    }
}

static const char *fetch_with_config(const char *path)
{
    logged_forget();
    const char *cap = *sanitizer_runtime() ? "--data=unlimited" : "--data=67108864";
    return RUN_WITH(ARGV("prlimit", cap, "curl", "-qs", SERVE(BUSY_503, OK_200)->url),
                    ENV(text_of("REDIAL_CONFIG=%s", path)))
        ->out.data;
}

static void must_refuse(const char *path, const char *cause)
{
    must_str(fetch_with_config(path), "busy");
    must_contain(logged("config_error", "message"), cause);
}

/* Just under the limit of 1 MiB. */
static const char *file_full_of(const char *before_number, const char *after_number)
{
    const char *path = rig_write_text("full.ini", FAST);
    FILE *file = fopen(path, "ae");
    for (int number = 0; ftell(file) < 1048000; number++)
        fprintf(file, "%s%d%s", before_number, number, after_number);
    must_int(fclose(file), 0);
    return path;
}

Test(excess, a_config_past_its_limits_is_refused)
{
    must_int(truncate(rig_write_text("huge.ini", FAST), INT64_C(64) << 30), 0);
    must_refuse("huge.ini", "1 MiB");
    must_int(mkfifo(rig_path("pipe.ini"), 0600), 0);
    must_refuse("pipe.ini", "not a regular file");
    must_refuse("/dev/zero", "not a regular file");
    must_refuse(file_full_of("", ""), "4 KiB");
    must_refuse(file_full_of("key", " = 1\n"), "more faults");
    must_refuse(file_full_of("[", "]\n"), "more faults");
}

Test(excess, the_largest_config_fits)
{
    must_str(fetch_with_config(file_full_of("[", "]\nhost=*.a\n")), "ok");
    must_str(fetch_with_config(file_full_of("transient.body = 400 ", "\n")), "ok");
    must_int(logged_count("config_error"), 0);
}
