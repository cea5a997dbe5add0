/* Handles that are reused, reset, duplicated, shared, and used from threads. */
#include <pthread.h>

#include "tests/support/scenario.h"

static struct client *duplicate(const struct client *original)
{
    struct client *copy = lasting(sizeof *copy);
    *copy = (struct client){
        .easy = curl_easy_duphandle(original->easy), .body = NO_BYTES, .headers = NO_BYTES};
    SET(copy, WRITEDATA, &copy->body);
    SET(copy, HEADERDATA, &copy->headers);
    return copy;
}

TransferScenario(handles, each_transfer_has_its_own_attempts, .config = FAST "attempts = 2\n")
{
    struct client *client = client_new(SERVE(BUSY_503, BUSY_503, BUSY_503, OK_200)->url);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "busy");
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "ok");
}

TransferScenario(handles, a_reset_forgets_the_post_and_the_key)
{
    struct server *server = SERVE(BUSY_503, OK_200, BUSY_503, OK_200);
    struct client *client = client_new(server->url);
    SET(client, POSTFIELDS, "pay");
    client_header(client, "Idempotency-Key: 1");
    curl_easy_reset(client->easy);
    SET(client, URL, server->url);
    SET(client, WRITEFUNCTION, collect_bytes);
    SET(client, WRITEDATA, &client->body);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "ok");
    must_str(client->headers.data, "");
    SET(client, POSTFIELDS, "pay");
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "busy");
}

TransferScenario(handles, a_copy_outlives_its_original_and_keeps_its_method)
{
    struct server *server = SERVE(BUSY_503, OK_200, BUSY_503, OK_200, BUSY_503, OK_200);
    struct client *original = client_new(server->url);
    must_int(client_perform(original), CURLE_OK);
    struct client *get = duplicate(original);
    SET(original, POSTFIELDS, "pay");
    struct client *post = duplicate(original);
    curl_easy_cleanup(original->easy);
    must_int(client_perform(get), CURLE_OK);
    must_str(get->body.data, "ok");
    must_int(client_perform(post), CURLE_OK);
    must_str(post->body.data, "busy");
}

static struct client *copy_made_in_callback;

static size_t copy_the_handle(char *data, size_t size, size_t count, void *client)
{
    (void)data;
    if (!copy_made_in_callback)
        copy_made_in_callback = duplicate(client);
    return size * count;
}

TransferScenario(handles, a_copy_made_in_a_callback_stands_alone)
{
    struct client *original = client_new(SERVE(OK_200, BUSY_503, OK_200)->url);
    SET(original, HEADERFUNCTION, copy_the_handle);
    SET(original, HEADERDATA, original);
    must_int(client_perform(original), CURLE_OK);
    curl_easy_cleanup(original->easy);
    must_int(client_perform(copy_made_in_callback), CURLE_OK);
    must_str(copy_made_in_callback->body.data, "ok");
}

Scenario(handles, the_private_pointer_is_the_programs)
{
    struct client *client = client_new(SERVE(BUSY_503, OK_200)->url);
    SET(client, PRIVATE, "mine");
    must_int(client_perform(client), CURLE_OK);
    char *private = NULL;
    curl_easy_getinfo(client->easy, CURLINFO_PRIVATE, &private);
    must_str(private, "mine");
}

Scenario(handles, misuse_gets_libcurls_own_answers)
{
    must_int(curl_easy_perform(NULL), CURLE_BAD_FUNCTION_ARGUMENT);
    must_int(curl_easy_setopt(NULL, CURLOPT_URL, "x"), CURLE_BAD_FUNCTION_ARGUMENT);
    curl_easy_cleanup(NULL);
    must_int(curl_multi_add_handle(NULL, NULL), CURLM_BAD_HANDLE);
    must_int(curl_multi_add_handle(loop_new(DRIVER_WAIT)->multi, NULL), CURLM_BAD_EASY_HANDLE);
    must_int(client_perform(client_new(NULL)), CURLE_URL_MALFORMAT);
    must_int(logged_count("retry"), 0);
}

TransferScenario(handles, a_share_keeps_its_connection_and_cookies)
{
    struct server *server = SERVE(STEP(.headers = "Set-Cookie: a=1\r\n"), BUSY_503, OK_200);
    CURLSH *share = curl_share_init();
    curl_share_setopt(share, CURLSHOPT_SHARE, CURL_LOCK_DATA_COOKIE);
    curl_share_setopt(share, CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
    struct client *clients[] = {client_new(server->url), client_new(server->url)};
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        SET(clients[i], SHARE, share);
        SET(clients[i], COOKIEFILE, "");
        must_int(client_perform(clients[i]), CURLE_OK);
    }
    must_str(clients[1]->body.data, "ok");
    must_str(received_header(server_request(server, 2), "Cookie"), "a=1");
    must_int(server_request(server, 2)->connection, 0);
    for (size_t i = 0; i < COUNT_OF(clients); i++)
        curl_easy_cleanup(clients[i]->easy);
    must_int(curl_share_cleanup(share), CURLSHE_OK);
}

static struct step fail_every_other(const struct received *request, void *unused)
{
    (void)unused;
    return request->index % 2 ? OK_200 : BUSY_503;
}

static void *fetch_with_new_handles(void *unused)
{
    const struct server *server = SERVE_WITH(.pick = fail_every_other);
    for (int call = 0; call < 20; call++) {
        struct client *client = client_new(server->url);
        SET(client, NOSIGNAL, 1L);
        must_int(client_perform(client), CURLE_OK);
        must_str(client->body.data, "ok");
        curl_easy_cleanup(client->easy);
        if (client->loop)
            curl_multi_cleanup(client->loop->multi);
    }
    return unused;
}

TransferScenario(handles, threads_retry_side_by_side, .config = "[default]\nbase_delay = 1ms\n")
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    pthread_t threads[8];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        must_int(pthread_create(&threads[i], NULL, fetch_with_new_handles, NULL), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
}
