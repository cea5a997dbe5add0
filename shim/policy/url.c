#include "shim/policy/url.h"

#include <arpa/inet.h>
#include <errno.h>
#include <string.h>

#include "shim/policy/span.h"

enum { MAX_HOST_BYTES = 255, MAX_SCHEME_BYTES = 40, MAX_SLASHES = 3, MAX_ZONE_BYTES = 15 };

static const struct {
    char name[6];
    uint8_t length;
    uint16_t port;
} schemes[] = {
    [SCHEME_HTTP] = {"http", 4, 80},
    [SCHEME_HTTPS] = {"https", 5, 443},
    [SCHEME_FTP] = {"ftp", 3, 21},
    [SCHEME_FTPS] = {"ftps", 4, 990},
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static int hex_value(char c)
{
    if (is_digit(c))
        return c - '0';
    c |= 0x20;
    return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

/* The length of the scheme that `url` starts with, or 0. Without the slash it is "host:port". */
static size_t scheme_length(const char *url)
{
    size_t length = 0;
    for (; length < MAX_SCHEME_BYTES; length++) {
        char c = url[length];
        bool letter = (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
        if (!letter && !is_digit(c) && c != '+' && c != '-' && c != '.')
            break;
    }
    return url[length] == ':' && url[length + 1] == '/' ? length : 0;
}

static bool find_scheme(struct span name, enum scheme *scheme)
{
    for (enum scheme each = SCHEME_HTTP; each <= SCHEME_FTPS; each++) {
        if (name.length == schemes[each].length &&
            (memcmp(name.data, schemes[each].name, name.length) == 0 ||
             span_is_word(name, schemes[each].name))) {
            *scheme = each;
            return true;
        }
    }
    return false;
}

static bool guess_scheme(struct span host, enum scheme *scheme)
{
    static const char never_retried[][6] = {"dict.", "ldap.", "imap.", "smtp.", "pop3."};
    for (size_t i = 0; i < sizeof never_retried / sizeof *never_retried; i++)
        if (host.length >= 5 && memcmp(host.data, never_retried[i], 5) == 0)
            return false;
    *scheme = host.length >= 4 && memcmp(host.data, "ftp.", 4) == 0 ? SCHEME_FTP : SCHEME_HTTP;
    return true;
}

static char *write_decimal(char *out, unsigned number)
{
    char *end = out + 1;
    for (unsigned rest = number / 10; rest; rest /= 10)
        end++;
    for (char *digit = end; digit > out; number /= 10)
        *--digit = (char)('0' + number % 10);
    return end;
}

/* False for most names, and for four decimal parts, which need no slow inet_aton. */
static bool may_be_odd_ipv4(const char *host)
{
    for (int parts = 1;; parts++) {
        if (!is_digit(*host))
            return false;
        if (*host == '0' && host[1] && host[1] != '.')
            return true;
        while (is_digit(*host))
            host++;
        if (*host++ != '.')
            return parts < 4;
    }
}

/* Turns 0x7f.1 and its kin into dotted decimal, and returns the new length. */
static size_t normalise_ipv4(char *host, size_t length)
{
    struct in_addr address;
    int saved_errno = errno;
    bool numeric = inet_aton(host, &address);
    errno = saved_errno;
    if (!numeric)
        return length;
    char *end = host;
    for (size_t i = 0; i < sizeof address; i++) {
        end = write_decimal(end, ((const unsigned char *)&address)[i]);
        *end++ = '.';
    }
    return (size_t)(end - host) - 1;
}

/* What each byte from '-' to '~' becomes in a host name, or a space if libcurl refuses it. */
static const char name_bytes[] = "-. 0123456789       abcdefghijklmnopqrstuvwxyz    _ "
                                 "abcdefghijklmnopqrstuvwxyz | ~";

static char name_byte(char c)
{
    size_t index = (size_t)((unsigned char)c - '-');
    if (index < sizeof name_bytes - 1)
        return name_bytes[index];
    return (char)(c & 0x80 ? c : ' ');
}

/* These two write the host's one spelling and return its length, or 0 for a bad host. */
static size_t read_name(struct span name, char *host)
{
    size_t length = 0;
    for (const char *at = name.data, *end = at + name.length; at < end; at++) {
        char c = name_byte(*at);
        if (c == ' ') {
            if (*at != '%' || end - at < 3 || hex_value(at[1]) < 0 || hex_value(at[2]) < 0)
                return 0;
            c = name_byte((char)(hex_value(at[1]) * 16 + hex_value(at[2])));
            at += 2;
            if (c == ' ')
                return 0;
        }
        host[length++] = c;
        if (length > MAX_HOST_BYTES)
            return 0;
    }
    host[length] = '\0';
    return may_be_odd_ipv4(host) ? normalise_ipv4(host, length) : length;
}

static size_t read_ipv6(struct span bracketed, char *host)
{
    const char *start = bracketed.data + 1;
    size_t length = bracketed.length - 2;
    const char *percent = memchr(start, '%', length);
    if (percent) {
        size_t zone_length = length - (size_t)(percent - start) - 1;
        if (zone_length > 2 && percent[1] == '2' && percent[2] == '5')
            zone_length -= 2;
        if (zone_length == 0 || zone_length > MAX_ZONE_BYTES)
            return 0;
        length = (size_t)(percent - start);
    }
    if (length >= INET6_ADDRSTRLEN)
        return 0;
    memcpy(host, start, length);
    host[length] = '\0';
    struct in6_addr address;
    if (inet_pton(AF_INET6, host, &address) != 1)
        return 0;
    host[0] = '[';
    length = 1 + strlen(inet_ntop(AF_INET6, &address, host + 1, INET6_ADDRSTRLEN));
    host[length] = ']';
    return length + 1;
}

/* Reads ":8080", leaving `port` alone if there is none. */
static bool read_port(const char *at, const char *end, bool may_be_empty, long *port)
{
    if (at == end)
        return true;
    if (*at++ != ':')
        return false;
    if (at == end)
        return may_be_empty;
    for (*port = 0; at < end && is_digit(*at) && *port <= UINT16_MAX; at++)
        *port = *port * 10 + (*at - '0');
    return at == end && *port <= UINT16_MAX;
}

/* Reads "user@host:port". Returns the length of what it wrote to `host`, or 0. */
static size_t read_authority(const char *at, const char *end, bool has_scheme, char *host,
                             long *port)
{
    const char *user_end = memchr(at, '@', (size_t)(end - at));
    if (user_end)
        at = user_end + 1;
    bool bracketed = *at == '[';
    const char *host_end = memchr(at, bracketed ? ']' : ':', (size_t)(end - at));
    if (!host_end && bracketed)
        return 0;
    host_end = host_end ? host_end + bracketed : end;
    if (!read_port(host_end, end, has_scheme, port))
        return 0;
    struct span spelling = {at, (size_t)(host_end - at)};
    return bracketed ? read_ipv6(spelling, host) : read_name(spelling, host);
}

static void write_origin(struct origin *origin, struct span host)
{
    char *out = origin->text;
    memcpy(out, schemes[origin->scheme].name, sizeof schemes[0].name);
    out = mempcpy(out + schemes[origin->scheme].length, "://", 3);
    origin->host_offset = (uint16_t)(out - origin->text);
    origin->host_length = (uint16_t)host.length;
    out = mempcpy(out, host.data, host.length);
    *out++ = ':';
    *write_decimal(out, origin->port) = '\0';
}

size_t url_origin(const char *url, const char *default_scheme, long port, struct origin *origin)
{
    struct span scheme = {url, scheme_length(url)};
    const char *at = url;
    size_t slashes = 0;
    if (scheme.length) {
        at += scheme.length + 1;
    } else if (default_scheme) {
        scheme = span_of(default_scheme);
        slashes = 2; /* libcurl puts "scheme://" in front */
    }
    bool has_scheme = scheme.length || default_scheme;
    for (; has_scheme && *at == '/'; at++)
        slashes++;
    if (slashes > MAX_SLASHES || (has_scheme && !find_scheme(scheme, &origin->scheme)))
        return 0;

    const char *end = at + strcspn(at, "/?#");
    char name[MAX_HOST_BYTES + 1];
    long url_port = -1;
    struct span host = {name, read_authority(at, end, has_scheme, name, &url_port)};
    if (!host.length || (!has_scheme && !guess_scheme(host, &origin->scheme)))
        return 0;

    if (port <= 0 || port > UINT16_MAX)
        port = url_port < 0 ? schemes[origin->scheme].port : url_port;
    origin->port = (uint16_t)port;
    write_origin(origin, host);
    return (size_t)(end - url);
}

/* RFC 3986, 5.2.4, in place, for a path that starts with a slash. */
static void remove_dot_segments(char *path)
{
    char *out = path;
    for (const char *segment = path; *segment;) {
        size_t length = 1 + strcspn(segment + 1, "/");
        bool here = length == 2 && segment[1] == '.';
        bool up = length == 3 && segment[1] == '.' && segment[2] == '.';
        if (up) {
            char *parent_end = memrchr(path, '/', (size_t)(out - path));
            out = parent_end ? parent_end : path;
        } else if (!here) {
            memmove(out, segment, length);
            out += length;
        }
        segment += length;
        if ((here || up) && !*segment)
            *out++ = '/';
    }
    *out = '\0';
}

void url_path(const char *rest, bool as_is, char *path)
{
    if (*rest != '/')
        rest = "/";
    size_t length = strcspn(rest, "?#");
    memcpy(path, rest, length);
    path[length] = '\0';
    if (!as_is && strstr(path, "/."))
        remove_dot_segments(path);
}
