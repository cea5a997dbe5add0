/* Mime and form bodies are the same on every attempt, or there is no retry. */
#define CURL_DISABLE_DEPRECATION /* programs still use forms */
#include "tests/e2e/upload.h"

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
