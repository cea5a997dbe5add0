/* Another preloaded library that hooks libcurl. It prints "traced" for each perform. */
#include <stdlib.h>

#include "tests/loader/transfer.h"

static void *next(const char *name)
{
    const char *file = getenv("TRACER_OPENS");
    void *volatile function = dlsym(file ? dlopen(file, RTLD_LAZY) : RTLD_NEXT, name);
    return function;
}

CURL *curl_easy_init(void)
{
    CURL *(*init)(void) = next("curl_easy_init");
    CURL *volatile easy = init(); /* not a tail call, so that this library is the caller */
    return easy;
}

CURLcode curl_easy_perform(CURL *easy)
{
    CURLcode (*perform)(CURL *) = next("curl_easy_perform");
    printf("traced ");
    return perform(easy);
}

/* libcurl's calls to itself come through these two, and so reach redial from outside libcurl. */
CURLMcode curl_multi_add_handle(CURLM *multi, CURL *easy)
{
    CURLMcode (*add_handle)(CURLM *, CURL *) = next("curl_multi_add_handle");
    volatile CURLMcode code = add_handle(multi, easy);
    return code;
}

CURLMcode curl_multi_perform(CURLM *multi, int *running)
{
    CURLMcode (*perform)(CURLM *, int *) = next("curl_multi_perform");
    volatile CURLMcode code = perform(multi, running);
    return code;
}
