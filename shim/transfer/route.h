/* From a handle's URL to its origin, rule and account. Kept from call to call, because the next
 * request nearly always goes to the same origin. */
#pragma once

#include "config/live.h"
#include "shim/transfer/buffer.h"

struct route {
    struct config_lease lease;
    const struct settings *settings;
    struct account account;
    struct buffer path; /* only where a rule matches on it or logs it */

    struct buffer spelling; /* what the origin was read from, and the byte after it */
    long port;
    const struct settings *origin_settings; /* NULL if method or path decides */
    struct origin origin;
};

struct handle;

/* False if redial has no business with this request. The result holds until the next call. */
bool route_find(struct handle *handle, int64_t now_ms);

bool route_is_ftp(const struct route *route);
void route_free(struct route *route);
