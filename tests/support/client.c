#include "tests/support/client.h"

#include "tests/support/server.h"

enum driver current_driver;

size_t collect_bytes(char *data, size_t size, size_t count, void *bytes)
{
    bytes_add(bytes, data, size * count);
    return size * count;
}

struct client *client_plain(const char *url)
{
    struct client *client = lasting(sizeof *client);
    *client = (struct client){.easy = curl_easy_init(), .body = NO_BYTES, .headers = NO_BYTES};
    SET(client, URL, url);
    return client;
}

struct client *client_new(const char *url)
{
    struct client *client = client_plain(url);
    SET(client, ERRORBUFFER, client->error);
    SET(client, WRITEFUNCTION, collect_bytes);
    SET(client, WRITEDATA, &client->body);
    SET(client, HEADERFUNCTION, collect_bytes);
    SET(client, HEADERDATA, &client->headers);
    return client;
}

void client_header(struct client *client, const char *line)
{
    client->request_headers = curl_slist_append(client->request_headers, line);
    SET(client, HTTPHEADER, client->request_headers);
}

CURLcode client_perform(struct client *client)
{
    bytes_clear(&client->body);
    bytes_clear(&client->headers);
    if (current_driver == DRIVER_EASY)
        return curl_easy_perform(client->easy);

    if (!client->loop)
        client->loop = loop_new(current_driver);
    struct loop *loop = client->loop;
    size_t earlier = loop->completion_count;
    loop_add(loop, client->easy);
    loop_run(loop);
    must_int(loop->completion_count, earlier + 1);
    must(loop->completions[earlier].easy == client->easy);
    must_int(curl_multi_remove_handle(loop->multi, client->easy), CURLM_OK);
    return loop->completions[earlier].code;
}

struct client *client_in_loop(struct loop *loop, const char *url)
{
    struct client *client = client_new(url);
    loop_add(loop, client->easy);
    return client;
}

void must_finish_ok(struct loop *loop, const struct client *client)
{
    loop_run(loop);
    must_int(loop_result(loop, client->easy), CURLE_OK);
    must_str(client->headers.data, OK_200_HEAD);
    must_str(client->body.data, "ok");
}

long client_long(const struct client *client, CURLINFO info)
{
    long value = -1;
    must_int(curl_easy_getinfo(client->easy, info, &value), CURLE_OK);
    return value;
}

long client_status(const struct client *client)
{
    return client_long(client, CURLINFO_RESPONSE_CODE);
}

bool libcurl_at_least(unsigned major, unsigned minor)
{
    return curl_version_info(CURLVERSION_FIRST)->version_num >= (major << 16 | minor << 8);
}
