/* Spells a rule's hosts as url_origin spells a request's. */
#pragma once

#include "shim/policy/url.h"

enum { HOST_PATTERN_BYTES = ORIGIN_TEXT_BYTES };

/* Writes the glob for "name" or "name:port", and returns NULL; or else says what is wrong. */
const char *host_pattern(const char *item, char pattern[HOST_PATTERN_BYTES]);

/* For a result of host_pattern. */
bool host_has_port(const char *pattern);
