/* FTP downloads are retried until their first data byte, and nothing else in FTP is. */
#include "tests/support/ftp.h"
#include "tests/support/scenario.h"

/* Not under socket_action, where bare libcurl 7.88 now and then loses the data connection. */
#define FtpScenario(test)                                                                          \
    SCENARIO_TEST(ftp, test, test##_easy, DRIVER_EASY, )                                           \
    SCENARIO_TEST(ftp, test, test##_wait, DRIVER_WAIT, )                                           \
    SCENARIO_BODY(ftp, test)

FtpScenario(a_download_rides_out_transient_replies)
{
    struct ftp_server *server = SERVE_FTP("text", {"", .reply = "421 Too many users"},
                                          {"PASS", .reply = NULL}, {"RETR", .reply = "450 Busy"});
    struct client *client = client_new(server->url);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "text");
    must_str(logged("retry", "class"), "transient,transient,transient");
}

FtpScenario(a_permanent_reply_is_final)
{
    struct ftp_server *server = SERVE_FTP("text", {"RETR", .reply = "550 No such file"});
    struct client *client = client_new(server->url);
    must_int(client_perform(client), CURLE_REMOTE_FILE_NOT_FOUND);
    must_contain(client->headers.data, "550 No such file\r\n");
    must_int(ftp_count(server, "RETR"), 1);
    must_str(logged("abort", "reason"), "persistent");
}

Scenario(ftp, a_wrong_password_is_tried_once)
{
    struct ftp_server *server = SERVE_FTP("text", {"PASS", .reply = "530 Denied"});
    must_int(client_perform(client_new(server->url)), CURLE_LOGIN_DENIED);
    must_int(ftp_count(server, "PASS"), 1);
}

FtpScenario(delivered_bytes_are_never_repeated)
{
    struct ftp_server *server = SERVE_FTP("text", {"RETR", "426 Aborted", 2});
    struct client *client = client_new(server->url);
    must_int(client_perform(client), CURLE_PARTIAL_FILE);
    must_str(client->body.data, "te");
    must_str(logged("abort", "reason"), "delivered");
}

Scenario(ftp, an_upload_is_not_retried)
{
    struct ftp_server *server = SERVE_FTP("", {"STOR", .reply = "450 Busy"});
    struct client *client = client_new(server->url);
    SET(client, UPLOAD, 1L);
    SET(client, READDATA, fopen(rig_write_text("upload", "text"), "re"));
    must_int(client_perform(client), CURLE_UPLOAD_FAILED);
    must_int(ftp_count(server, "STOR"), 1);
}

Scenario(ftp, a_post_through_an_http_proxy_is_sent_once)
{
    struct server *proxy = SERVE(BUSY_503, OK_200);
    struct client *client = client_new("ftp://127.0.0.1/file");
    SET(client, PROXY, proxy->url);
    SET(client, POSTFIELDS, "pay");
    client_perform(client);
    must_str(server_request(proxy, 0)->method, "POST");
    must_int(server_count(proxy), 1);
}

Scenario(ftp, the_header_list_of_an_earlier_request_is_not_read)
{
    struct client *client = client_new(SERVE_FTP("text", {"RETR", .reply = "450 Busy"})->url);
    struct curl_slist emptied = {0};
    SET(client, HTTPHEADER, &emptied);
    must_int(client_perform(client), CURLE_OK);
    must_str(client->body.data, "text");
}

Scenario(ftp, commands_of_the_programs_own_are_not_repeated)
{
    const CURLoption lists[] = {CURLOPT_QUOTE, CURLOPT_PREQUOTE, CURLOPT_POSTQUOTE};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        struct ftp_server *server = SERVE_FTP("text", {"DELE", .reply = "450 Busy"});
        struct client *client = client_new(server->url);
        curl_easy_setopt(client->easy, lists[i], curl_slist_append(NULL, "DELE old"));
        must_int(client_perform(client), CURLE_QUOTE_ERROR);
        must_int(ftp_count(server, "DELE"), 1);
    }
    struct ftp_server *server = SERVE_FTP("text", {"DELE", .reply = "450 Busy"});
    struct client *client = client_new(server->url);
    SET(client, DIRLISTONLY, 1L);
    SET(client, CUSTOMREQUEST, "DELE old");
    client_perform(client);
    must_int(ftp_count(server, "DELE"), 1);
}
