/* The input is a URL. */
#include "shim/policy/url.h"
#include "tests/fuzz/fuzz.h"

static void check_path(const char *rest, bool as_is)
{
    char *path = malloc(strlen(rest) + 2);
    holds(path);
    url_path(rest, as_is, path);
    holds(path[0] == '/' && !strpbrk(path, "?#"));
    holds(as_is || (!strstr(path, "/../") && !strstr(path, "/./")));
    free(path);
}

static void check_url(const char *url, const char *default_scheme, long port)
{
    struct origin origin, again;
    const size_t length = url_origin(url, default_scheme, port, &origin);
    if (!length)
        return;
    holds(length <= strlen(url));
    holds(origin.host_length && origin.host_offset + origin.host_length < strlen(origin.text));
    /* It is logged, so it holds no user info, and it is a key, so it has one spelling. */
    holds(!strpbrk(origin.text + origin.host_offset, "@/?# \n"));
    holds(url_origin(origin.text, NULL, 0, &again) && strcmp(again.text, origin.text) == 0);
    check_path(url + length, false);
    check_path(url + length, true);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *url = text_from(data, size);
    check_url(url, NULL, 0);
    check_url(url, "https", 8443);
    free(url);
    return 0;
}
