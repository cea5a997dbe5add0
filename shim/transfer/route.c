#include "shim/transfer/route.h"

#include <string.h>

#include "shim/transfer/handle.h"

static bool is_same_origin(const struct handle *handle, struct span url)
{
    const struct route *route = &handle->route;
    return route->spelling.length && route->spelling.length <= url.length &&
           route->port == handle->options.port && !handle->texts[TEXT_DEFAULT_SCHEME].length &&
           memcmp(route->spelling.data, url.data, route->spelling.length) == 0;
}

/* Returns what follows the origin in the URL, or NULL. */
OUT_OF_LINE static const char *read_origin(struct handle *handle, const char *url)
{
    struct route *route = &handle->route;
    const char *default_scheme = buffer_text(&handle->texts[TEXT_DEFAULT_SCHEME]);
    route->settings = NULL;
    route->spelling.length = 0;
    route->port = handle->options.port;
    const size_t length = url_origin(url, default_scheme, route->port, &route->origin);
    if (!length)
        return NULL;
    route->origin_settings = config_match_origin(route->lease.config, &route->origin);
    if (!default_scheme)
        buffer_append(&route->spelling, url, length + 1);
    return url + length;
}

static bool read_path(struct handle *handle, const char *rest)
{
    struct buffer *path = &handle->route.path;
    if (!buffer_reserve(path, strlen(rest) + 2))
        return false;
    url_path(rest, handle->options.path_as_is, path->data);
    return true;
}

/* `url` includes its NUL. */
static bool follow(struct handle *handle, struct span url)
{
    struct route *route = &handle->route;
    const char *rest = is_same_origin(handle, url) ? url.data + route->spelling.length - 1
                                                   : read_origin(handle, url.data);
    if (!rest)
        return false;

    const struct config *config = route->lease.config;
    const struct settings *settings = route->origin_settings;
    if ((!settings || settings->log_path) && !read_path(handle, rest))
        return false;
    if (!settings)
        settings = config_match(config, &route->origin, options_method(handle), route->path.data);
    if (settings->mode == MODE_OFF)
        return false;
    if (settings != route->settings) {
        route->settings = settings;
        account_open(&route->account, config_state(config), route->origin.text, settings);
    }
    return true;
}

/* The program may edit the object between transfers, and it outranks CURLOPT_URL. */
OUT_OF_LINE static bool copy_url_object(struct handle *handle)
{
    const struct libcurl *libcurl = handle->libcurl;
    char *url = NULL;
    if (libcurl->url_get(handle->options.url_object, CURLUPART_URL, &url, 0) != CURLUE_OK)
        return false;
    /* libcurl stores it over CURLOPT_URL too, where it outlives the object. */
    const bool stored = buffer_set_text(&handle->texts[TEXT_URL], url);
    libcurl->free(url);
    return stored;
}

bool route_find(struct handle *handle, int64_t now_ms)
{
    struct route *route = &handle->route;
    if (config_lease_renew(&route->lease, now_ms))
        route->spelling.length = 0;
    if (!route->lease.config || (handle->options.url_object && !copy_url_object(handle)))
        return false;
    const struct buffer *url = &handle->texts[TEXT_URL];
    return url->length && follow(handle, buffer_span(url));
}

bool route_is_ftp(const struct route *route)
{
    return route->origin.scheme == SCHEME_FTP || route->origin.scheme == SCHEME_FTPS;
}

void route_free(struct route *route)
{
    config_lease_release(&route->lease);
    buffer_free(&route->spelling);
    buffer_free(&route->path);
}
