/* The other suites are only as good as their servers, so these are checked with bare libcurl. */
#include "tests/support/ftp.h"
#include "tests/support/peers.h"
#include "tests/support/scenario.h"

TransferScenario(support, each_fault_gives_its_code, .bare = true)
{
    struct step cut = {.body = "0123456789", .fault = FAULT_CLOSE, .fault_after = 4};
    must_int(client_perform(client_new(SERVE(RESET)->url)), CURLE_RECV_ERROR);
    must_int(client_perform(client_new(SERVE(DROP)->url)), CURLE_GOT_NOTHING);
    must_int(client_perform(client_new(SERVE(cut)->url)), CURLE_PARTIAL_FILE);
    cut.chunked = true;
    must_int(client_perform(client_new(SERVE(cut)->url)), CURLE_PARTIAL_FILE);
    struct client *client = client_new(SERVE(HANG)->url);
    SET(client, TIMEOUT_MS, 50L);
    must_int(client_perform(client), CURLE_OPERATION_TIMEDOUT);
}

Scenario(support, ranges_follow_the_validator, .bare = true)
{
    struct step file = {.body_size = 100000, .ranges = true, .etag = "\"1\""}, changed = file;
    changed.etag = "\"2\"";
    struct client *client = client_new(SERVE(file, changed)->url);
    SET(client, RANGE, "70001-");
    client_header(client, "If-Range: \"1\"");
    must_int(client_perform(client), CURLE_OK);
    must_contain(client->headers.data, "Content-Range: bytes 70001-99999/100000\r\n");
    struct bytes whole = pattern_bytes(100000);
    must(bytes_equal(client->body, (struct bytes){.data = whole.data + 70001, .size = 29999}));
    must_int(client_perform(client), CURLE_OK);
    must(bytes_equal(client->body, whole));
}

Test(support, a_piped_upload_is_recorded)
{
    struct server *server = SERVE(OK_200);
    struct bytes input = pattern_bytes(300000);
    struct child *curl =
        RUN_WITH(ARGV("curl", "-qs", "-T", "-", server->url), .input = input, .bare = true);
    must_str(curl->out.data, "ok");
    must(bytes_equal(server_request(server, 0)->body, input));
}

Scenario(support, ftp_faults_happen_once, .bare = true)
{
    struct client *client = client_new(SERVE_FTP("text", {"RETR", .reply = "450 Busy"})->url);
    must_int(client_perform(client), CURLE_FTP_COULDNT_RETR_FILE);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "text");
}

Scenario(support, real_peers_speak_http2, .bare = true)
{
    need_http2();
    const struct peer *peers[] = {nginx_start("return 200 ok;"),
                                  nghttpx_start(SERVE(OK_200)->port)};
    for (size_t i = 0; i < COUNT_OF(peers); i++) {
        struct client *client = client_new(peers[i]->url);
        SET(client, CAINFO, peers[i]->certificate);
        SET(client, HTTP_VERSION, (long)CURL_HTTP_VERSION_2TLS);
        must_int(client_perform(client), CURLE_OK);
        must_str(client->body.data, "ok");
        must_int(client_long(client, CURLINFO_HTTP_VERSION), CURL_HTTP_VERSION_2_0);
    }
}

Test(support, quoted_fields_are_read_whole)
{
    const char *line = "<11>redial[1]: event=x message=\"a \\\"b\\\" line=9\" line=3";
    must_str(logfmt_field(line, "message"), "a \"b\" line=9");
    must_str(logfmt_field(line, "line"), "3");
    must_str(logfmt_field(line, "file"), NULL);
}
