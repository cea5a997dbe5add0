/* Reads a URL's origin and path as libcurl does. Nothing is allocated. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum scheme { SCHEME_HTTP, SCHEME_HTTPS, SCHEME_FTP, SCHEME_FTPS };

enum { ORIGIN_TEXT_BYTES = 280 };

struct origin {
    enum scheme scheme;
    uint16_t port;
    uint16_t host_offset, host_length; /* within text; an IPv6 address keeps its brackets */
    char text[ORIGIN_TEXT_BYTES];      /* "https://api.example.com:443": lower case, no user info */
};

/* `default_scheme` is CURLOPT_DEFAULT_PROTOCOL or NULL, and `port` is CURLOPT_PORT or 0. Returns
 * how many bytes of `url` name the origin, so the path follows them; or 0 for a URL that is
 * malformed or of a scheme that is never retried. */
size_t url_origin(const char *url, const char *default_scheme, long port, struct origin *origin);

/* Writes the path that libcurl requests for the rest of such a URL: no query or fragment, "/" if
 * empty, and no dot segments unless `as_is`. `path` has room for strlen(rest) + 2 bytes. */
void url_path(const char *rest, bool as_is, char *path);
