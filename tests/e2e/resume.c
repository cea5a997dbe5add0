#include "tests/e2e/resume.h"

void must_be_part_of_file(struct bytes body, size_t offset)
{
    static struct bytes file;
    if (!file.size)
        file = pattern_bytes(FILE_BYTES);
    must_between(offset + body.size, 0, FILE_BYTES);
    must(memcmp(body.data, file.data + offset, body.size) == 0);
}

void must_download(struct client *client)
{
    must_int(client_perform(client), CURLE_OK);
    must_int(client->body.size, FILE_BYTES);
    must_be_part_of_file(client->body, 0);
    must_int(client_status(client), 200);
    must_int(occurrences(client->headers.data, " 200 "), 1);
    must_lack(client->headers.data, " 206 ");
    must_str(client->error, "");
}

void must_stay_cut(struct client *client, size_t delivered_bytes)
{
    must_int(client_perform(client), CURLE_PARTIAL_FILE);
    must_int(client->body.size, delivered_bytes);
    must_be_part_of_file(client->body, 0);
    must_int(client_status(client), 200);
    must_int(client_offset(client, CURLINFO_SIZE_DOWNLOAD_T), delivered_bytes);
    must_int(occurrences(client->headers.data, "HTTP/"),
             1 + client_long(client, CURLINFO_REDIRECT_COUNT));
}

const char *range_of(struct server *server, size_t request)
{
    return received_header(server_request(server, request), "Range");
}

curl_off_t client_offset(const struct client *client, CURLINFO info)
{
    curl_off_t value = -2;
    must_int(curl_easy_getinfo(client->easy, info, &value), CURLE_OK);
    return value;
}
