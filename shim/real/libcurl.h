/* The program's own libcurl, of which one process can hold several. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "shim/real/curl_api.h"

/* X(result, name without "curl_", parameters...) for each function that redial stands in for. */
#define LIBCURL_HOOKED(X)                                                                          \
    X(CURL *, easy_init, void)                                                                     \
    X(CURLcode, easy_setopt, CURL *, CURLoption, ...)                                              \
    X(CURLcode, easy_perform, CURL *)                                                              \
    X(CURLcode, easy_getinfo, CURL *, CURLINFO, ...)                                               \
    X(CURLHcode, easy_header, CURL *, const char *, size_t, unsigned, int, struct curl_header **)  \
    X(struct curl_header *, easy_nextheader, CURL *, unsigned, int, struct curl_header *)          \
    X(CURLcode, easy_pause, CURL *, int)                                                           \
    X(void, easy_reset, CURL *)                                                                    \
    X(CURL *, easy_duphandle, CURL *)                                                              \
    X(void, easy_cleanup, CURL *)                                                                  \
    X(curl_mime *, mime_init, CURL *)                                                              \
    X(curl_mimepart *, mime_addpart, curl_mime *)                                                  \
    X(CURLcode, mime_data_cb, curl_mimepart *, curl_off_t, curl_read_callback, curl_seek_callback, \
      curl_free_callback, void *)                                                                  \
    X(CURLcode, mime_filedata, curl_mimepart *, const char *)                                      \
    X(CURLcode, mime_subparts, curl_mimepart *, curl_mime *)                                       \
    X(void, mime_free, curl_mime *)                                                                \
    X(CURLM *, multi_init, void)                                                                   \
    X(CURLMcode, multi_setopt, CURLM *, CURLMoption, ...)                                          \
    X(CURLMcode, multi_add_handle, CURLM *, CURL *)                                                \
    X(CURLMcode, multi_remove_handle, CURLM *, CURL *)                                             \
    X(CURLMcode, multi_perform, CURLM *, int *)                                                    \
    X(CURLMcode, multi_socket, CURLM *, curl_socket_t, int *)                                      \
    X(CURLMcode, multi_socket_action, CURLM *, curl_socket_t, int, int *)                          \
    X(CURLMcode, multi_socket_all, CURLM *, int *)                                                 \
    X(CURLMcode, multi_timeout, CURLM *, long *)                                                   \
    X(CURLMcode, multi_fdset, CURLM *, fd_set *, fd_set *, fd_set *, int *)                        \
    X(CURLMcode, multi_wait, CURLM *, struct curl_waitfd *, unsigned, int, int *)                  \
    X(CURLMcode, multi_poll, CURLM *, struct curl_waitfd *, unsigned, int, int *)                  \
    X(CURLMsg *, multi_info_read, CURLM *, int *)                                                  \
    X(CURL **, multi_get_handles, CURLM *)                                                         \
    X(CURLMcode, multi_get_offt, CURLM *, CURLMinfo_offt, curl_off_t *)                            \
    X(CURLMcode, multi_notify_enable, CURLM *, unsigned)                                           \
    X(CURLMcode, multi_notify_disable, CURLM *, unsigned)                                          \
    X(CURLMcode, multi_cleanup, CURLM *)

/* And for each that it only calls. */
#define LIBCURL_CALLED(X)                                                                          \
    X(const char *, easy_strerror, CURLcode)                                                       \
    X(time_t, getdate, const char *, const time_t *)                                               \
    X(CURLUcode, url_get, const CURLU *, CURLUPart, char **, unsigned)                             \
    X(CURLcode, mime_name, curl_mimepart *, const char *)                                          \
    X(CURLcode, mime_filename, curl_mimepart *, const char *)                                      \
    X(CURLcode, mime_type, curl_mimepart *, const char *)                                          \
    X(CURLcode, mime_headers, curl_mimepart *, struct curl_slist *, int)                           \
    X(CURLcode, mime_data, curl_mimepart *, const char *, size_t)                                  \
    X(char *, maprintf, const char *, ...)                                                         \
    X(void, free, void *)

/* Stays valid and unchanged for the life of the process: the library is kept loaded. A function
 * newer than libcurl 7.29 may be NULL. */
struct libcurl {
#define LIBCURL_MEMBER(result, name, ...) result (*name)(__VA_ARGS__);
    LIBCURL_HOOKED(LIBCURL_MEMBER)
    LIBCURL_CALLED(LIBCURL_MEMBER)
#undef LIBCURL_MEMBER
    unsigned version; /* 0xXXYYZZ */
    uintptr_t start, size;
};

/* Whether the code at `address` is this library's, which calls its own exports. */
static inline bool libcurl_contains(const struct libcurl *libcurl, const void *address)
{
    return (uintptr_t)address - libcurl->start < libcurl->size;
}

/* The libcurl that the code at `caller` would have reached without redial; failing that, the best
 * guess among those loaded; NULL only if there is none. A dozen instructions for a caller inside a
 * known libcurl. Keeps errno, leaves no dlerror, and cannot run out of memory. */
const struct libcurl *libcurl_for_caller(const void *caller);

/* These two go round every dlclose, after which other code can take a caller's addresses. */
void libcurl_unload_begins(void);
void libcurl_unload_ends(void);
