/* What the exported entry points share. */
#pragma once

#include "shim/real/libcurl.h"

#define HOOK __attribute__((visibility("default")))
#define CALLER __builtin_return_address(0)

/* Exports a function of three words as one of libcurl's variadic ones. Linux passes both alike on
 * x86-64 and aarch64, and a va_list would cost more than the rest of the hook. */
#define VARIADIC(name) __asm__("curl_" #name)

/* The libcurl of a handle that may be unknown. */
#define LIBCURL_OF(known) ((known) ? (known)->libcurl : libcurl_for_caller(CALLER))

/* Passes a call on. A program that binds weakly can reach a hook whose function its libcurl lacks,
 * and gets `lacking`. */
#define PASS_TO(library, name, lacking, ...)                                                       \
    __extension__({                                                                                \
        const struct libcurl *const target = (library);                                            \
        (target && target->name) ? target->name(__VA_ARGS__) : (lacking);                          \
    })
#define PASS(name, lacking, ...) PASS_TO(libcurl_for_caller(CALLER), name, lacking, __VA_ARGS__)

/* Declares the hooks that are newer than the headers in use, too. */
#define HOOK_DECLARATION(result, name, ...) result curl_##name(__VA_ARGS__);
LIBCURL_HOOKED(HOOK_DECLARATION)
#undef HOOK_DECLARATION

/* curl_easy_init and curl_multi_init for a caller whose libcurl is already known. */
CURL *hook_easy_init(const struct libcurl *libcurl);
CURLM *hook_multi_init(const struct libcurl *libcurl);
