#include "shim/policy/url.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <curl/curl.h>
#include <string.h>

#include "config/text.h"
#include "tests/support/client.h"
#include "tests/unit/config_fixture.h"

/* The origin and the path, or "". */
static const char *read_url(const char *url, const char *default_scheme, long port)
{
    struct origin origin;
    size_t length = url_origin(url, default_scheme, port, &origin);
    if (!length)
        return "";
    must_str(text_of(":%d", origin.port), origin.text + origin.host_offset + origin.host_length);
    char *path = lasting(strlen(url + length) + 2);
    url_path(url + length, false, path);
    return text_of("%s%s", origin.text, path);
}

Test(url, each_spelling_gives_one_origin)
{
    static const char *const cases[][2] = {
        {"HTTPS://API.Example.COM", "https://api.example.com:443/"},
        {"http://user:p%40ss@a.test:0080/X?q=/y#z", "http://a.test:80/X"},
        {"http://a.test#@b.test/", "http://a.test:80/"},
        {"http://a.test?@b.test/", "http://a.test:80/"},
        {"http://a.test:80@b.test/", "http://b.test:80/"},
        {"http://a.test:/", "http://a.test:80/"},
        {"http:/a.test", "http://a.test:80/"},
        {"http:///a.test", "http://a.test:80/"},
        {"http://%41.te%73t", "http://a.test:80/"},
        {"http://0x7f.1", "http://127.0.0.1:80/"},
        {"http://2130706433", "http://127.0.0.1:80/"},
        {"http://0177.0.0.01", "http://127.0.0.1:80/"},
        {"http://1.2.3.256", "http://1.2.3.256:80/"},
        {"http://[0:0::0001]:81", "http://[::1]:81/"},
        {"http://[FE80::1%25eth0]", "http://[fe80::1]:80/"},
        {"a.test:8080/x", "http://a.test:8080/x"},
        {"me@FTP.a.test/x", "ftp://ftp.a.test:21/x"},
        {"ftps://a.test", "ftps://a.test:990/"},
        {"http://a.test/a/b/../c/./d/..", "http://a.test:80/a/c/"},
        {"http://a.test/../../.a/..b//", "http://a.test:80/.a/..b//"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        must_str(read_url(cases[i][0], NULL, 0), cases[i][1]);
}

Test(url, bad_urls_and_other_schemes_have_no_origin)
{
    static const char *const urls[] = {"",
                                       "http://",
                                       "http:////a",
                                       "file:///etc/hosts",
                                       "smtp://a",
                                       "imap.a.test",
                                       "ws://a",
                                       "http://a:65536",
                                       "http://a:8x",
                                       "a.test:",
                                       "http://a b",
                                       "http://a%00b",
                                       "http://a%0ab",
                                       "http://[::1",
                                       "http://[::1]x",
                                       "http://[g]",
                                       "http://a@b@c",
                                       "/path",
                                       "http://a:99999999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(urls); i++)
        must_str(read_url(urls[i], NULL, 0), "");
}

Test(url, a_host_name_may_hold_only_some_bytes)
{
    for (int byte = 1; byte < 256; byte++) {
        bool allowed = isalnum(byte) || strchr("-._~|", byte) || byte >= 0x80;
        must_str(read_url(text_of("http://a%%%02xb", byte), NULL, 0),
                 allowed ? text_of("http://a%cb:80/", tolower(byte)) : "");
    }
}

Test(url, the_longest_host_fits)
{
    must_int(strlen(read_url(text_of("https://h%0254d:65535", 0), NULL, 0)), 8 + 255 + 7);
    must_str(read_url(text_of("https://h%0255d", 0), NULL, 0), "");
}

Test(url, options_fill_in_and_override)
{
    must_str(read_url("ftp.a.test/x", "HTTPS", 0), "https://ftp.a.test:443/x");
    must_str(read_url("http://a.test", "https", 0), "http://a.test:80/");
    must_str(read_url("/a.test", "https", 0), "https://a.test:443/");
    must_str(read_url("//a.test", "https", 0), "");
    must_str(read_url("a.test", "sftp", 0), "");
    must_str(read_url("http://a.test:81", NULL, 82), "http://a.test:82/");
    char path[16];
    url_path("/a/../b?c", true, path);
    must_str(path, "/a/../b");
}

static char *part_of(CURLU *url, CURLUPart which)
{
    char *part = NULL;
    curl_url_get(url, which, &part, CURLU_DEFAULT_PORT);
    char *copy = text_of("%s", part ? part : "");
    curl_free(part);
    return copy;
}

/* libcurl leaves the case of a name, and some spellings of an IPv6 address, to the resolver. */
static const char *resolver_spelling(char *host)
{
    if (*host != '[')
        return text_lower(host);
    struct in6_addr address;
    char text[INET6_ADDRSTRLEN];
    host[strlen(host) - 1] = '\0';
    must_int(inet_pton(AF_INET6, host + 1, &address), 1);
    return text_of("[%s]", inet_ntop(AF_INET6, &address, text, sizeof text));
}

static const char *read_url_with_libcurl(const char *text)
{
    CURLU *url = curl_url();
    const char *result = "";
    if (curl_url_set(url, CURLUPART_URL, text, CURLU_GUESS_SCHEME) == CURLUE_OK) {
        const char *scheme = part_of(url, CURLUPART_SCHEME);
        if (strstr(" http https ftp ftps ", text_of(" %s ", scheme)))
            result =
                text_of("%s://%s:%s%s", scheme, resolver_spelling(part_of(url, CURLUPART_HOST)),
                        part_of(url, CURLUPART_PORT), part_of(url, CURLUPART_PATH));
    }
    curl_url_cleanup(url);
    return result;
}

static const char *draw_url(void)
{
    static const char *const schemes[] = {"",        "",       "http://",  "HTTPS://",  "ftp://",
                                          "ftps://", "http:/", "http:///", "http:////", "smtp://"};
    static const char *const users[] = {"", "", "", "me@", "me:p%40w@", ":@", "a.test:80@", "a@b@"};
    static const char *const hosts[] = {"a.test",
                                        "A.Test.",
                                        "ftp.a",
                                        "FTP.a",
                                        "imap.a",
                                        "ftp",
                                        "%61.te%53t",
                                        "a_b~c",
                                        "a%2fb",
                                        "a b",
                                        "a*b",
                                        "",
                                        "127.0.0.1",
                                        "127.1",
                                        "0x7F.0.1",
                                        "017700000001",
                                        "2130706433",
                                        "4294967296",
                                        "1.2.3.4.5",
                                        "1.2.3.256",
                                        "08.1",
                                        "1a",
                                        "[::1]",
                                        "[0:0::0:1]",
                                        "[FE80::A%25eth0]",
                                        "[fe80::1%eth0]",
                                        "[::ffff:1.2.3.4]",
                                        "[::1",
                                        "[::g]",
                                        "[1:2]",
                                        "b\xC3\xBC.test"};
    static const char *const ports[] = {"", "", "", ":", ":80", ":0443", ":65535", ":65536", ":8x"};
    static const char *const segments[] = {"",    "",     "/",   "/a",    "/B",    "/.",
                                           "/..", "/...", "/.a", "/a%2f", "/a;b@c"};
    static const char *const ends[] = {"", "", "?q=/../x", "#/../f", "?a#b", "#a?b", "?@b.test"};
    const char *url = text_of("%s%s", DRAW(schemes), DRAW(users));
    url = text_of("%s%s", url, DRAW(hosts));
    url = text_of("%s%s", url, DRAW(ports));
    for (int i = 0; i < 4; i++)
        url = text_of("%s%s", url, DRAW(segments));
    return text_of("%s%s", url, DRAW(ends));
}

Test(url, agrees_with_libcurl)
{
    if (!libcurl_at_least(7, 86))
        cr_skip_test("older versions leave more spellings to the resolver");
    int accepted = 0;
    for (int i = 0; i < 30000; i++) {
        const char *url = draw_url();
        const char *theirs = read_url_with_libcurl(url);
        const char *ours = read_url(url, NULL, 0);
        if (strcmp(ours, theirs) != 0)
            fail("%s is '%s', but to libcurl '%s'", url, ours, theirs);
        accepted += *ours != '\0';
    }
    must_between(accepted, 5000, 25000);
}
