/* A libcurl handle that collects what it is given, for scenarios. */
#pragma once

#include "tests/support/check.h"
#include "tests/support/loop.h"

struct client {
    CURL *easy;
    struct bytes body, headers;
    char error[CURL_ERROR_SIZE];
    struct curl_slist *request_headers;
    struct loop *loop; /* made by the first perform under a multi driver */
};

#define SET(client, option, value)                                                                 \
    must_int(curl_easy_setopt((client)->easy, CURLOPT_##option, value), CURLE_OK)

/* With the URL, the error buffer, and write and header callbacks set. */
struct client *client_new(const char *url);
/* With the URL alone. */
struct client *client_plain(const char *url);
void client_header(struct client *client, const char *line);
/* Empties `body` and `headers`, and runs one transfer with the scenario's driver. */
CURLcode client_perform(struct client *client);
long client_long(const struct client *client, CURLINFO info);
long client_status(const struct client *client);

/* A new client, added to the loop. */
struct client *client_in_loop(struct loop *loop, const char *url);
/* Runs the loop to its end; the client must complete once, with OK_200 and nothing else. */
void must_finish_ok(struct loop *loop, const struct client *client);

/* A write or header callback whose data is a struct bytes. */
size_t collect_bytes(char *data, size_t size, size_t count, void *bytes);

/* What client_perform uses. A scenario's process starts with it set. */
extern enum driver current_driver;

/* Of the libcurl that is loaded, not of the headers. */
bool libcurl_at_least(unsigned major, unsigned minor);
