/* The easy interface. libcurl calls these too, with handles that the program never made. */
#include "shim/transfer/easy.h"

#include "shim/hooks/hooks.h"
#include "shim/transfer/saved_headers.h"

CURL *hook_easy_init(const struct libcurl *libcurl)
{
    CURL *easy = libcurl->easy_init();
    if (easy)
        handle_create(libcurl, easy);
    return easy;
}

HOOK CURL *curl_easy_init(void)
{
    const struct libcurl *libcurl = libcurl_for_caller(CALLER);
    if (!libcurl)
        return NULL;
    return libcurl_contains(libcurl, CALLER) ? libcurl->easy_init() : hook_easy_init(libcurl);
}

CURLcode easy_setopt(CURL *easy, CURLoption option, union option_value value) VARIADIC(easy_setopt);
CURLcode easy_getinfo(CURL *easy, CURLINFO info, void *answer) VARIADIC(easy_getinfo);

OUT_OF_LINE static CURLcode pass_setopt(CURL *easy, CURLoption option, union option_value value,
                                        const void *caller)
{
    return PASS_TO(libcurl_for_caller(caller), easy_setopt, CURLE_FAILED_INIT, easy, option,
                   value.pointer);
}

HOOK CURLcode easy_setopt(CURL *easy, CURLoption option, union option_value value)
{
    struct handle *handle = handle_find(easy);
    return handle ? handle_setopt(handle, option, value) : pass_setopt(easy, option, value, CALLER);
}

HOOK CURLcode curl_easy_perform(CURL *easy)
{
    struct handle *handle = handle_find(easy);
    return handle ? easy_perform(handle) : PASS(easy_perform, CURLE_FAILED_INIT, easy);
}

HOOK CURLcode easy_getinfo(CURL *easy, CURLINFO info, void *answer)
{
    struct handle *handle = handle_find(easy);
    if (!handle)
        return PASS(easy_getinfo, CURLE_FAILED_INIT, easy, info, answer);
    const CURLcode code = handle->libcurl->easy_getinfo(easy, info, answer);
    if (code == CURLE_OK)
        stand_in_correct(handle, info, answer);
    return code;
}

HOOK CURLHcode curl_easy_header(CURL *easy, const char *name, size_t index, unsigned origin,
                                int request, struct curl_header **hout)
{
    const struct handle *handle = handle_find(easy);
    if (handle && handle->stand_in.view != VIEW_REAL)
        return saved_headers_find(stand_in_headers(&handle->stand_in), name, index, origin, request,
                                  hout);
    return PASS_TO(LIBCURL_OF(handle), easy_header, CURLHE_NOT_BUILT_IN, easy, name, index, origin,
                   request, hout);
}

HOOK struct curl_header *curl_easy_nextheader(CURL *easy, unsigned origin, int request,
                                              struct curl_header *prev)
{
    const struct handle *handle = handle_find(easy);
    if (handle && handle->stand_in.view != VIEW_REAL)
        return saved_headers_next(stand_in_headers(&handle->stand_in), origin, request, prev);
    return PASS_TO(LIBCURL_OF(handle), easy_nextheader, NULL, easy, origin, request, prev);
}

HOOK CURLcode curl_easy_pause(CURL *easy, int bitmask)
{
    struct handle *handle = handle_find(easy);
    return handle ? handle_pause(handle, bitmask)
                  : PASS(easy_pause, CURLE_FAILED_INIT, easy, bitmask);
}

HOOK void curl_easy_reset(CURL *easy)
{
    struct handle *handle = handle_find(easy);
    if (handle)
        handle_reset(handle);
    else
        PASS(easy_reset, (void)0, easy);
}

HOOK CURL *curl_easy_duphandle(CURL *easy)
{
    const struct handle *handle = handle_find(easy);
    if (!handle)
        return PASS(easy_duphandle, NULL, easy);
    CURL *copy = handle->libcurl->easy_duphandle(easy);
    /* libcurl's own copy is for a push, and the push callback adopts it. */
    if (copy && !libcurl_contains(handle->libcurl, CALLER))
        handle_adopt_copy(handle, copy);
    return copy;
}

HOOK void curl_easy_cleanup(CURL *easy)
{
    struct handle *handle = handle_find(easy);
    if (handle)
        handle_cleanup(handle);
    else
        PASS(easy_cleanup, (void)0, easy);
}
