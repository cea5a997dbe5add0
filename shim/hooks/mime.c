/* The mime calls that decide whether a body can be sent again. */
#include "shim/transfer/mime.h"

#include "shim/hooks/hooks.h"
#include "shim/transfer/handle.h"

HOOK curl_mime *curl_mime_init(CURL *easy)
{
    const struct handle *handle = handle_find(easy);
    const struct libcurl *libcurl = LIBCURL_OF(handle);
    if (!libcurl || !libcurl->mime_init)
        return NULL;
    return libcurl_contains(libcurl, CALLER) ? libcurl->mime_init(easy) : mime_init(libcurl, easy);
}

HOOK curl_mimepart *curl_mime_addpart(curl_mime *real)
{
    struct mime *mime = mime_find(real);
    return mime ? mime_addpart(mime) : PASS(mime_addpart, NULL, real);
}

HOOK CURLcode curl_mime_data_cb(curl_mimepart *part, curl_off_t datasize,
                                curl_read_callback readfunc, curl_seek_callback seekfunc,
                                curl_free_callback freefunc, void *arg)
{
    struct mime *mime = mime_find_by_part(part);
    if (!mime)
        return PASS(mime_data_cb, CURLE_NOT_BUILT_IN, part, datasize, readfunc, seekfunc, freefunc,
                    arg);
    const struct reader reader = {readfunc, arg, seekfunc, arg};
    return mime_data_cb(mime, part, datasize, &reader, freefunc);
}

HOOK CURLcode curl_mime_filedata(curl_mimepart *part, const char *filename)
{
    struct mime *mime = mime_find_by_part(part);
    return mime ? mime_filedata(mime, part, filename)
                : PASS(mime_filedata, CURLE_NOT_BUILT_IN, part, filename);
}

HOOK CURLcode curl_mime_subparts(curl_mimepart *part, curl_mime *subparts)
{
    struct mime *mime = mime_find_by_part(part);
    if (mime)
        return mime_subparts(mime, part, subparts);
    /* Nothing will say when libcurl has done with their callbacks. */
    mime_hold(mime_find(subparts));
    return PASS(mime_subparts, CURLE_NOT_BUILT_IN, part, subparts);
}

HOOK void curl_mime_free(curl_mime *real)
{
    struct mime *mime = mime_find(real);
    if (mime)
        mime_free(mime);
    else
        PASS(mime_free, (void)0, real);
}
