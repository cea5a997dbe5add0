#include "config/hosts.h"

#include <string.h>

#include "config/text.h"
#include "shim/policy/span.h"

/* The longest name with the longest port. Normalising adds less than the pattern has to spare. */
enum { MAX_ITEM_BYTES = 255 + 6 };

#define DIGITS "0123456789"
#define NOT_A_HOST "is not a host name, an address or a glob"

struct parts {
    char *name; /* without the brackets of an IPv6 address */
    const char *port;
    bool ipv6;
};

static bool split(char *item, struct parts *parts)
{
    char *colon = strchr(item, ':');
    char *closing = strchr(item, ']');
    *parts = (struct parts){.name = item};
    if (*item == '[' && colon && closing > colon) {
        *closing = '\0';
        *parts = (struct parts){item + 1, closing[1] ? closing + 2 : NULL, true};
        return !closing[1] || closing[1] == ':';
    }
    if (colon && strchr(colon + 1, ':')) {
        parts->ipv6 = true;
    } else if (colon) {
        *colon = '\0';
        parts->port = colon + 1;
    }
    return true;
}

/* Lets the URL reader spell it, so that 0x7f.1 and 0:0::1 mean the same on both sides. */
static bool write_plain_name(const struct parts *parts, char *pattern)
{
    char url[HOST_PATTERN_BYTES];
    char *end = stpcpy(stpcpy(url, parts->ipv6 ? "[" : ""), parts->name);
    stpcpy(end, parts->ipv6 ? "]" : "");
    struct origin origin;
    if (!url_origin(url, "http", 0, &origin))
        return false;
    origin.text[origin.host_offset + origin.host_length] = '\0';
    end = stpcpy(stpcpy(pattern, parts->ipv6 ? "\\" : ""), origin.text + origin.host_offset);
    if (parts->ipv6)
        stpcpy(end - 1, "\\]");
    return true;
}

static bool write_glob_name(const struct parts *parts, char *pattern)
{
    const char *name = parts->name;
    if (parts->ipv6) {
        stpcpy(stpcpy(stpcpy(pattern, "\\["), name), "\\]");
        return !name[strspn(name, DIGITS "abcdef:.*?")];
    }
    stpcpy(pattern, name);
    return !strpbrk(name, " \\{}$'\"`<>=;,+&()#|");
}

static bool append_port(const char *port, char *pattern)
{
    if (!port || strcmp(port, "*") == 0)
        return true;
    while (*port == '0')
        port++;
    struct span digits = span_of(port);
    if (!*port)
        return false;
    stpcpy(stpcpy(pattern + strlen(pattern), ":"), port);
    if (strpbrk(port, "*?["))
        return !port[strspn(port, DIGITS "*?[]-")];
    int64_t number;
    return span_take_number(&digits, &number) && !digits.length && number <= UINT16_MAX;
}

const char *host_pattern(const char *item, char pattern[HOST_PATTERN_BYTES])
{
    if (strstr(item, "://"))
        return "is a URL; give only the host name, and any path in 'path'";
    if (strchr(item, '/'))
        return "holds a '/'; give a path in 'path', and a network as a glob such as 10.0.*";
    if (*item == '.')
        return "starts with a dot; write *.example.com for subdomains";
    char copy[MAX_ITEM_BYTES + 1];
    if (strlen(item) > MAX_ITEM_BYTES)
        return "is longer than the limit of 261 bytes";
    stpcpy(copy, item);
    struct parts parts;
    if (strpbrk(item, "@%") || !split(text_lower(copy), &parts))
        return NOT_A_HOST;
    size_t length = strlen(parts.name);
    if (length && parts.name[length - 1] == '.')
        parts.name[length - 1] = '\0';
    bool glob = strpbrk(parts.name, "*?[");
    if (!(glob ? write_glob_name(&parts, pattern) : write_plain_name(&parts, pattern)))
        return NOT_A_HOST;
    return append_port(parts.port, pattern) ? NULL : "has no port from 1 to 65535 after its ':'";
}

bool host_has_port(const char *pattern)
{
    const char *ipv6_end = strstr(pattern, "\\]");
    return strchr(ipv6_end ? ipv6_end : pattern, ':');
}
