/* Mime and form bodies are the same on every attempt, or there is no retry. */
#define CURL_DISABLE_DEPRECATION /* programs still use forms */
#include "tests/e2e/upload.h"

#include <ctype.h>

/* A keyed POST whose mime body has one part, which the caller fills. */
static struct client *post_mime(const struct server *server, curl_mimepart **part)
{
    struct client *client = client_new(server->url);
    curl_mime *mime = curl_mime_init(client->easy);
    *part = curl_mime_addpart(mime);
    curl_mime_name(*part, "field");
    SET(client, MIMEPOST, mime);
    client_header(client, "Idempotency-Key: 1");
    return client;
}

TransferScenario(mime, data_and_file_parts_are_sent_again)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    curl_mimepart *part;
    struct client *client = post_mime(server, &part);
    curl_mime_data(part, pattern_bytes(BODY_BYTES).data, BODY_BYTES);
    must_recover(client, server, 2);
    must(bytes_equal(server_request(server, 0)->body, server_request(server, 1)->body));

    server = SERVE(BUSY_503, OK_200);
    client = post_mime(server, &part);
    curl_mime_filedata(part, rig_write("part", pattern_bytes(BODY_BYTES).data, BODY_BYTES));
    must_recover(client, server, 2);
}

TransferScenario(mime, a_callback_part_with_a_seek_is_sent_again, .config = SMALL_LIMIT)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    curl_mimepart *part;
    struct client *client = post_mime(server, &part);
    curl_mime_data_cb(part, BODY_BYTES, read_source, seek_source, NULL, new_source());
    must_recover(client, server, 2);
}

TransferScenario(mime, a_callback_part_with_no_seek_is_replayed_from_the_record)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    curl_mimepart *part;
    struct client *client = post_mime(server, &part);
    curl_mime_data_cb(part, BODY_BYTES, read_source, NULL, NULL, new_source());
    must_recover(client, server, 2);
}

Scenario(mime, a_callback_part_that_was_never_read_needs_no_seek)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    curl_mimepart *part;
    struct client *client = post_mime(server, &part);
    struct source *source = new_source();
    source->content.size = 0;
    curl_mime_data_cb(part, 0, read_source, NULL, NULL, source);
    must_int(client_perform(client), CURLE_OK);
    must(bytes_equal(server_request(server, 0)->body, server_request(server, 1)->body));
}

Scenario(mime, a_nested_part_that_cannot_be_replayed_leaves_the_failure_whole,
         .config = SMALL_LIMIT)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    curl_mimepart *part;
    struct client *client = post_mime(server, &part);
    curl_mime *inner = curl_mime_init(client->easy);
    curl_mime_data_cb(curl_mime_addpart(inner), BODY_BYTES, read_source, NULL, NULL, new_source());
    curl_mime_subparts(part, inner);
    must_not_replay(client, server);
}

Scenario(mime, a_part_whose_seek_fails_leaves_the_failure_whole, .config = SMALL_LIMIT)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    curl_mimepart *part;
    struct client *client = post_mime(server, &part);
    struct source *source = new_source();
    source->seek_result = CURL_SEEKFUNC_CANTSEEK;
    curl_mime_data_cb(part, BODY_BYTES, read_source, seek_source, NULL, source);
    must_not_replay(client, server);
}

Scenario(mime, a_part_that_changes_never_completes_a_request, .config = SMALL_LIMIT)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    curl_mimepart *part;
    struct client *client = post_mime(server, &part);
    struct source *source = new_source();
    source->changes_on_seek = true;
    curl_mime_data_cb(part, BODY_BYTES, read_source, seek_source, NULL, source);
    must_never_complete_another_body(client, server);
}

Scenario(mime, a_part_that_names_a_pipe_leaves_the_failure_whole, .config = SMALL_LIMIT)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    curl_mimepart *part;
    struct client *client = post_mime(server, &part);
    curl_mime_filedata(part, new_pipe());
    must_not_replay(client, server);
}

static int frees;

static void count_free(void *source)
{
    (void)source;
    frees++;
}

Scenario(mime, a_part_is_freed_once_and_only_by_its_owner)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    struct client *client = client_new(server->url);
    curl_mime *mime = curl_mime_init(client->easy);
    curl_mime_data_cb(curl_mime_addpart(mime), BODY_BYTES, read_source, seek_source, count_free,
                      new_source());
    SET(client, MIMEPOST, mime);
    client_header(client, "Idempotency-Key: 1");
    must_recover(client, server, 2);
    curl_easy_cleanup(client->easy);
    must_int(frees, 0);
    curl_mime_free(mime);
    must_int(frees, 1);
}

TransferScenario(mime, a_duplicated_handle_sends_its_copy_again)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    curl_mimepart *part;
    struct client *original = post_mime(server, &part), *copy = client_new(NULL);
    curl_mime_data_cb(part, BODY_BYTES, read_source, seek_source, NULL, new_source());
    SET(original, WRITEDATA, &copy->body);
    curl_easy_cleanup(copy->easy);
    copy->easy = curl_easy_duphandle(original->easy);
    must_recover(copy, server, 2);
}

Scenario(mime, a_file_that_changed_in_the_wait_is_not_sent)
{
    struct server *server = SERVE(STEP(.status = 503, .headers = "Retry-After: 0.5\r\n"), OK_200);
    curl_mimepart *part;
    struct client *client = post_mime(server, &part);
    curl_mime_filedata(part, rig_write_text("part", "pay 100"));
    struct loop *loop = loop_new(DRIVER_WAIT);
    loop_add(loop, client->easy);
    wait_until((loop_turn(loop, 10), logged_count("retry")));
    nap_ms(50);
    rig_write_text("part", "pay 900");
    loop_run(loop);
    must_int(server_count(server), 1);
    must(loop_result(loop, client->easy) != CURLE_OK || client_status(client) == 503);
    must_str(logged("abort", "reason"), "not_replayable");
}

static struct client *post_form(const struct server *server, const struct curl_forms *fields)
{
    struct curl_httppost *form = NULL, *last = NULL;
    must_int(curl_formadd(&form, &last, CURLFORM_COPYNAME, "field", CURLFORM_ARRAY, fields,
                          CURLFORM_END),
             CURL_FORMADD_OK);
    struct client *client = client_new(server->url);
    SET(client, HTTPPOST, form);
    client_header(client, "Idempotency-Key: 1");
    return client;
}

TransferScenario(forms, a_file_field_is_sent_again)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    const char *path = rig_write("part", pattern_bytes(BODY_BYTES).data, BODY_BYTES);
    const struct curl_forms fields[] = {{CURLFORM_FILE, path}, {CURLFORM_END, NULL}};
    must_recover(post_form(server, fields), server, 2);
}

TransferScenario(forms, a_streamed_field_is_replayed)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    const struct curl_forms fields[] = {{CURLFORM_STREAM, (const char *)new_source()},
                                        {CURLFORM_CONTENTSLENGTH, (const char *)BODY_BYTES},
                                        {CURLFORM_END, NULL}};
    struct client *client = post_form(server, fields);
    SET(client, READFUNCTION, read_source);
    must_recover(client, server, 2);
}

static struct curl_httppost *form_of_every_kind(void)
{
    const char *one = rig_write("one.txt", "first", 5), *two = rig_write("two.png", "second", 6);
    struct curl_slist *headers = curl_slist_append(NULL, "X-Part: yes");
    struct curl_httppost *form = NULL, *last = NULL;
#define ADD(...) must_int(curl_formadd(&form, &last, __VA_ARGS__, CURLFORM_END), CURL_FORMADD_OK)
    ADD(CURLFORM_COPYNAME, "plain \"name\"", CURLFORM_COPYCONTENTS, "text");
    ADD(CURLFORM_COPYNAME, "empty", CURLFORM_COPYCONTENTS, "", CURLFORM_FILENAME, "ignored");
    ADD(CURLFORM_PTRNAME, "cut-here", CURLFORM_NAMELENGTH, 3L, CURLFORM_PTRCONTENTS, "abcdef",
        CURLFORM_CONTENTLEN, (curl_off_t)4, CURLFORM_CONTENTHEADER, headers);
    ADD(CURLFORM_COPYNAME, "buffer", CURLFORM_BUFFER, "b.jpg", CURLFORM_BUFFERPTR, "bytes",
        CURLFORM_BUFFERLENGTH, 4L);
    ADD(CURLFORM_COPYNAME, "inline", CURLFORM_FILECONTENT, one);
    ADD(CURLFORM_COPYNAME, "renamed", CURLFORM_FILE, two, CURLFORM_FILENAME, "other.bin",
        CURLFORM_CONTENTTYPE, "a/b");
    ADD(CURLFORM_COPYNAME, "several", CURLFORM_FILE, one, CURLFORM_FILE, two);
    return form;
}

/* A boundary is the word that follows a run of dashes. */
static const char *without_boundaries(struct bytes body)
{
    char *text = text_of("%s", body.data);
    for (char *at = text; (at = strstr(at, "------"));)
        for (at += strspn(at, "-"); isalnum((unsigned char)*at); at++)
            *at = 'x';
    return text;
}

Scenario(forms, one_that_may_be_retried_is_sent_as_libcurl_sends_it)
{
    struct server *server = SERVE(OK_200, BUSY_503, OK_200);
    struct client *client = client_new(server->url);
    SET(client, HTTPPOST, form_of_every_kind());
    must_int(client_perform(client), CURLE_OK); /* keyless, so left to libcurl */
    client_header(client, "Idempotency-Key: 1");
    must_int(client_perform(client), CURLE_OK);
    SET(client, HTTPHEADER, NULL);
    must_int(client_perform(client), CURLE_OK);

    must_int(server_count(server), 4);
    must(bytes_equal(server_request(server, 1)->body, server_request(server, 2)->body));
    for (size_t i = 1; i < 4; i++)
        must_str(without_boundaries(server_request(server, i)->body),
                 without_boundaries(server_request(server, 0)->body));
}

TransferScenario(forms, a_streamed_field_gets_its_own_pointer_and_is_not_sent_short,
                 .config = SMALL_LIMIT)
{
    struct server *server = SERVE(BUSY_503, OK_200);
    const struct curl_forms fields[] = {{CURLFORM_STREAM, (const char *)new_source()},
                                        {CURLFORM_CONTENTSLENGTH, (const char *)BODY_BYTES},
                                        {CURLFORM_END, NULL}};
    struct client *client = post_form(server, fields);
    SET(client, READFUNCTION, read_source);
    must_not_replay(client, server);
}
