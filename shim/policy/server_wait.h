/* How long a reply's headers ask the client to stay away. */
#pragma once

#include "shim/policy/headers.h"

/* Rounded up. 0 if they ask for nothing, for a past time or in junk; INT64_MAX if for too long to
 * count. */
int64_t server_wait_ms(struct span headers, const struct calendar *calendar);
