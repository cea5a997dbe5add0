/* A module that leaves libcurl to a library that it needs, or opens it as PHP's FFI does. */
#include "tests/loader/fetcher.h"
#include "tests/loader/transfer.h"

void relay(const char *url)
{
    fetch(url);
}

void relay_by_lookup(const char *url)
{
    void *libcurl = dlopen("libcurl.so.4", RTLD_LAZY | RTLD_DEEPBIND);
    transfer_by_lookup(libcurl, "curl_easy_init", url);
}
