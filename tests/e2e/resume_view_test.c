/* A resumed download is one reply, as far as the program can tell. */
#define CURL_DISABLE_DEPRECATION /* programs still ask for sizes as doubles */
#include "tests/e2e/resume.h"

#define FIRST_HEADERS "Content-Type: text/first\r\nX-Twice: a\r\nX-Twice: b\r\n"
#define FIRST(...) RANGED(.headers = FIRST_HEADERS, .last_modified = OLD_DATE, __VA_ARGS__)
#define LATER(...) RANGED(.headers = "Content-Type: text/later\r\nX-Later: 1\r\n", __VA_ARGS__)

static const char *client_text(const struct client *client, CURLINFO info)
{
    const char *text = NULL;
    must_int(curl_easy_getinfo(client->easy, info, &text), CURLE_OK);
    return text;
}

TransferScenario(resume_view, getinfo_describes_the_whole)
{
    const struct step redirect = {.status = 302, .headers = "Location: /file\r\n"};
    struct server *server = SERVE(redirect, FIRST(CUT_AT(1000)), BUSY_503, redirect, LATER());
    struct client *client = client_new(server->url);
    SET(client, FOLLOWLOCATION, 1L);
    SET(client, FILETIME, 1L);
    must_download(client);
    must_int(client_offset(client, CURLINFO_SIZE_DOWNLOAD_T), FILE_BYTES);
    must_int(client_offset(client, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T), FILE_BYTES);
    must_int(client_long(client, CURLINFO_HEADER_SIZE), client->headers.size);
    must_int(client_long(client, CURLINFO_REDIRECT_COUNT), 1);
    must_int(client_long(client, CURLINFO_FILETIME), 784111777);
    must_str(client_text(client, CURLINFO_CONTENT_TYPE), "text/first");
    must_str(client_text(client, CURLINFO_EFFECTIVE_URL), text_of("%s/file", server->url));
    double size = 0, length = 0;
    curl_easy_getinfo(client->easy, CURLINFO_SIZE_DOWNLOAD, &size);
    curl_easy_getinfo(client->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD, &length);
    must_int(size, FILE_BYTES);
    must_int(length, FILE_BYTES);
}

TransferScenario(resume_view, the_total_time_and_speed_are_those_of_the_whole)
{
    struct client *client = client_new(SERVE(FIRST(.delay_ms = 300, CUT_AT(1000)), LATER())->url);
    must_download(client);
    const curl_off_t total_us = client_offset(client, CURLINFO_TOTAL_TIME_T);
    must_at_least(total_us, 300000);
    const curl_off_t speed = client_offset(client, CURLINFO_SPEED_DOWNLOAD_T);
    must_between(speed * total_us / 1000000, FILE_BYTES - 100, FILE_BYTES);
}

static const char *kept_type, *kept_url;

static size_t keep_texts(char *data, size_t size, size_t count, void *user)
{
    struct client *client = user;
    if (!client->body.size) {
        kept_type = client_text(client, CURLINFO_CONTENT_TYPE);
        kept_url = client_text(client, CURLINFO_EFFECTIVE_URL);
    }
    return collect_bytes(data, size, count, &client->body);
}

TransferScenario(resume_view, texts_from_before_the_cut_stay_valid)
{
    const struct step redirect = {.status = 302, .headers = "Location: /file\r\n"};
    struct server *server = SERVE(redirect, FIRST(CUT_AT(1000)), redirect, LATER());
    struct client *client = client_new(server->url);
    SET(client, FOLLOWLOCATION, 1L);
    SET(client, WRITEFUNCTION, keep_texts);
    SET(client, WRITEDATA, client);
    must_download(client);
    must_str(kept_type, "text/first");
    must_str(kept_url, text_of("%s/file", server->url));
}

#if CURL_AT_LEAST_VERSION(7, 84, 0)
static void must_have_the_first_headers(const struct client *client)
{
    struct curl_header *header;
    must_int(curl_easy_header(client->easy, "x-twice", 1, CURLH_HEADER, -1, &header), CURLHE_OK);
    must_str(header->value, "b");
    must_int(header->amount, 2);
    must_int(header->index, 1);
    must_int(curl_easy_header(client->easy, "X-Twice", 2, CURLH_HEADER, -1, &header),
             CURLHE_BADINDEX);
    must_int(curl_easy_header(client->easy, "Content-Range", 0, CURLH_HEADER, -1, &header),
             CURLHE_MISSING);

    const char *listed = "HTTP/1.1 200 Status\r\n";
    for (header = NULL; (header = curl_easy_nextheader(client->easy, CURLH_HEADER, -1, header));)
        listed = text_of("%s%s: %s\r\n", listed, header->name, header->value);
    must_str(text_of("%s\r\n", listed), client->headers.data);
}

TransferScenario(resume_view, the_header_calls_give_the_first_reply)
{
    need_libcurl(7, 84);
    struct client *client = client_new(SERVE(FIRST(CUT_AT(1000)), LATER())->url);
    must_download(client);
    must_have_the_first_headers(client);

    client = client_new(SERVE(FIRST(CUT_AT(1000)), BUSY_503)->url);
    must_stay_cut(client, 1000);
    must_have_the_first_headers(client);
}
#endif

struct meter {
    curl_off_t done;
    bool cancels_in_the_wait;
};

static int watch_progress(void *context, curl_off_t total, curl_off_t done, curl_off_t upload_total,
                          curl_off_t uploaded)
{
    (void)upload_total, (void)uploaded;
    struct meter *meter = context;
    must_between(done, meter->done, FILE_BYTES);
    if (done)
        must_int(total, FILE_BYTES);
    meter->done = done;
    return meter->cancels_in_the_wait && logged_count("retry");
}

static struct client *metered(const struct server *server, struct meter *meter)
{
    struct client *client = client_new(server->url);
    SET(client, XFERINFOFUNCTION, watch_progress);
    SET(client, XFERINFODATA, meter);
    SET(client, NOPROGRESS, 0L);
    return client;
}

TransferScenario(resume_view, progress_only_rises_and_ends_at_the_total)
{
    struct meter meter = {0};
    must_download(metered(SERVE(RANGED(CUT_AT(70000)), BUSY_503, RANGED(CUT_AT(70000)),
                                SERVED(.etag = V1, CUT_AT(50000)), SERVED(.etag = V1)),
                          &meter));
    must_int(meter.done, FILE_BYTES);
}

TransferScenario(resume_view, the_progress_callback_can_cancel_the_wait,
                 .config = "[default]\nbase_delay = 20s\n")
{
    struct meter meter = {.cancels_in_the_wait = true};
    struct client *client = metered(SERVE(RANGED(CUT_AT(1000))), &meter);
    must_int(client_perform(client), CURLE_ABORTED_BY_CALLBACK);
    must_int(meter.done, 1000);
    must_int(client_status(client), 200);
    must_str(logged("abort", "reason"), "cancelled");
}

static struct client *limited(const struct server *server, long max_bytes)
{
    struct client *client = client_new(server->url);
    SET(client, MAXFILESIZE, max_bytes);
    return client;
}

TransferScenario(resume_view, the_size_limit_is_for_the_whole)
{
    must_download(limited(SERVE(RANGED(CUT_AT(100000)), RANGED()), FILE_BYTES));

    const struct step unsized = RANGED(CUT_AT(100000), .chunked = true);
    struct client *client = limited(SERVE(unsized, RANGED()), FILE_BYTES - 1);
    must_int(client_perform(client), CURLE_FILESIZE_EXCEEDED);
    must_int(client->body.size, 100000);
}

TransferScenario(resume_view, the_next_transfer_starts_clean)
{
    const struct step endings[] = {LATER(), STEP(.status = 416)};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct server *server = SERVE(FIRST(CUT_AT(1000)), endings[i], OK_200);
        struct client *client = client_new(server->url);
        client_header(client, "X-Mine: 1");
        must_int(client_perform(client), i ? CURLE_PARTIAL_FILE : CURLE_OK);
        must_str(received_header(server_request(server, 1), "X-Mine"), "1");
        must(!client->request_headers->next);

        must_int(client_perform(client), CURLE_OK);
        must_str(server_request(server, 2)->head, server_request(server, 0)->head);
        must_str(client->headers.data, OK_200_HEAD);
        must_int(client_offset(client, CURLINFO_SIZE_DOWNLOAD_T), 2);
        must_str(client_text(client, CURLINFO_CONTENT_TYPE), NULL);
    }
}

static struct client *busy;
static CURL *copy;

static size_t copy_the_handle(char *data, size_t size, size_t count, void *body)
{
    if (!copy && busy->body.size >= 1000)
        copy = curl_easy_duphandle(busy->easy);
    return collect_bytes(data, size, count, body);
}

TransferScenario(resume_view, so_does_a_copy_made_half_way)
{
    struct server *server = SERVE(RANGED(CUT_AT(1000)), RANGED());
    busy = client_new(server->url);
    SET(busy, WRITEFUNCTION, copy_the_handle);
    must_download(busy);
    busy->easy = copy;
    must_download(busy);
    must_str(server_request(server, 2)->head, server_request(server, 0)->head);
}

static size_t refuse_the_rest(char *data, size_t size, size_t count, void *body)
{
    return busy->body.size >= 1000 ? 0 : collect_bytes(data, size, count, body);
}

TransferScenario(resume_view, the_programs_own_write_error_ends_it)
{
    struct server *server = SERVE(RANGED(CUT_AT(1000)), RANGED());
    busy = client_new(server->url);
    SET(busy, WRITEFUNCTION, refuse_the_rest);
    must_int(client_perform(busy), CURLE_WRITE_ERROR);
    must_int(server_count(server), 2);
    must_int(logged_count("abort"), 0);
}

static bool has_paused;

static size_t pause_at_the_seam(char *data, size_t size, size_t count, void *body)
{
    if (has_paused || busy->body.size < 1000)
        return collect_bytes(data, size, count, body);
    has_paused = true;
    return CURL_WRITEFUNC_PAUSE;
}

/* The piece that pauses is part old bytes and part new. */
LoopScenario(resume_view, a_pause_at_the_seam_loses_nothing)
{
    busy = client_new(SERVE(SERVED(.etag = V1, CUT_AT(1000)), SERVED(.etag = V1))->url);
    SET(busy, WRITEFUNCTION, pause_at_the_seam);
    struct loop *loop = loop_new(current_driver);
    loop_add(loop, busy->easy);
    while (!has_paused)
        loop_turn(loop, 20);
    must_int(curl_easy_pause(busy->easy, CURLPAUSE_CONT), CURLE_OK);
    loop_run(loop);
    must_int(loop_result(loop, busy->easy), CURLE_OK);
    must_int(busy->body.size, FILE_BYTES);
    must_be_part_of_file(busy->body, 0);
}

LoopScenario(resume_view, removing_it_in_the_wait_leaves_nothing_behind,
             .config = "[default]\nbase_delay = 20s\n")
{
    struct server *server = SERVE(RANGED(CUT_AT(1000)), RANGED());
    struct client *client = client_new(server->url);
    struct loop *loop = loop_new(current_driver);
    loop_add(loop, client->easy);
    while (!logged_count("retry"))
        loop_turn(loop, 20);
    must_int(client_status(client), 200);
    must_int(curl_multi_remove_handle(loop->multi, client->easy), CURLM_OK);
    must_download(client);
    must_str(range_of(server, 1), NULL);
}
