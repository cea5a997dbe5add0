/* What the exported entry points share. */
#pragma once

#include "shim/real/libcurl.h"

#define HOOK __attribute__((visibility("default")))
#define CALLER __builtin_return_address(0)

/* Declares the hooks that are newer than the headers in use, too. */
#define HOOK_DECLARATION(result, name, ...) result curl_##name(__VA_ARGS__);
LIBCURL_HOOKED(HOOK_DECLARATION)
#undef HOOK_DECLARATION

/* curl_easy_init and curl_multi_init for a caller whose libcurl is already known. */
CURL *hook_easy_init(const struct libcurl *libcurl);
CURLM *hook_multi_init(const struct libcurl *libcurl);
