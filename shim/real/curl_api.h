/* libcurl's types and numbers, without the macros that would stand in for the hooks' names. */
#pragma once

#define CURL_DISABLE_TYPECHECK
#define CURL_DISABLE_DEPRECATION
#include <curl/curl.h>

#undef curl_easy_setopt
#undef curl_easy_getinfo
#undef curl_multi_setopt
#undef curl_multi_socket

/* Newer than the oldest headers that redial builds with. libcurl never renumbers. */
#if LIBCURL_VERSION_NUM < 0x075300
struct curl_header {
    char *name;
    char *value;
    size_t amount;
    size_t index;
    unsigned int origin;
    void *anchor;
};
typedef enum {
    CURLHE_OK,
    CURLHE_BADINDEX,
    CURLHE_MISSING,
    CURLHE_NOHEADERS,
    CURLHE_NOREQUEST,
    CURLHE_OUT_OF_MEMORY,
    CURLHE_BAD_ARGUMENT,
    CURLHE_NOT_BUILT_IN
} CURLHcode;
#endif

#if LIBCURL_VERSION_NUM < 0x080b00
#define CURLSSLOPT_EARLYDATA (1L << 6)
#endif

#if LIBCURL_VERSION_NUM < 0x081000
typedef enum {
    CURLMINFO_XFERS_CURRENT = 1,
    CURLMINFO_XFERS_RUNNING,
    CURLMINFO_XFERS_PENDING,
    CURLMINFO_XFERS_DONE,
    CURLMINFO_XFERS_ADDED
} CURLMinfo_offt;
#endif

#if LIBCURL_VERSION_NUM < 0x081100
#define CURLMOPT_NOTIFYFUNCTION ((CURLMoption)(CURLOPTTYPE_FUNCTIONPOINT + 18))
#define CURLMOPT_NOTIFYDATA ((CURLMoption)(CURLOPTTYPE_OBJECTPOINT + 19))
#define CURLMNOTIFY_INFO_READ 0
#define CURLMNOTIFY_EASY_DONE 1
typedef void (*curl_notify_callback)(CURLM *multi, unsigned int notification, CURL *easy,
                                     void *user);
#endif
