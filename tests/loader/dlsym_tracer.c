/* Another preloaded library that hooks dlsym. It prints "asked" when curl_easy_cleanup is first
 * looked up, and with TRACER_SWAPS set hands out a curl_easy_setopt of its own. */
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>

#include "tests/loader/transfer.h"

#ifdef __x86_64__
#define FIRST_GLIBC "GLIBC_2.2.5"
#else
#define FIRST_GLIBC "GLIBC_2.17"
#endif

static CURLcode (*real_setopt)(CURL *, CURLoption, ...);

static CURLcode own_setopt(CURL *easy, CURLoption option, ...)
{
    va_list arguments;
    va_start(arguments, option);
    void *value = va_arg(arguments, void *);
    va_end(arguments);
    return real_setopt(easy, option, value);
}

void *dlsym(void *handle, const char *name)
{
    static bool was_asked;
    void *(*system_dlsym)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", FIRST_GLIBC);
    void *(*next_dlsym)(void *, const char *) = system_dlsym(RTLD_NEXT, "dlsym");
    void *symbol = next_dlsym(handle, name);
    if (!was_asked && !strcmp(name, "curl_easy_cleanup")) {
        was_asked = true;
        printf("asked ");
    }
    if (!getenv("TRACER_SWAPS") || strcmp(name, "curl_easy_setopt") != 0)
        return symbol;
    real_setopt = symbol;
    return own_setopt;
}
