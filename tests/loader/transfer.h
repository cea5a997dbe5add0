/* One transfer through whichever functions the caller has come by. */
#pragma once

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "shim/real/curl_api.h"

struct easy_functions {
    CURL *(*init)(void);
    CURLcode (*setopt)(CURL *, CURLoption, ...);
    CURLcode (*perform)(CURL *);
    void (*cleanup)(CURL *);
};

/* libcurl calls this itself, so the return address tells which one owns the handle. */
static inline int note_library(void *name, curl_socket_t fd, curlsocktype purpose)
{
    (void)fd, (void)purpose;
    Dl_info caller;
    if (dladdr(__builtin_return_address(0), &caller))
        *(const char **)name = basename(caller.dli_fname);
    return CURL_SOCKOPT_OK;
}

static inline void transfer(const struct easy_functions *curl, const char *url)
{
    const char *library = "none";
    char body[64] = "";
    FILE *sink = fmemopen(body, sizeof body, "w");
    CURL *easy = curl->init();
    curl->setopt(easy, CURLOPT_URL, url);
    curl->setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl->setopt(easy, CURLOPT_WRITEDATA, sink);
    curl->setopt(easy, CURLOPT_SOCKOPTFUNCTION, note_library);
    curl->setopt(easy, CURLOPT_SOCKOPTDATA, &library);
    curl->perform(easy);
    curl->cleanup(easy);
    fclose(sink);
    printf("%s:%s ", library, body);
}

/* As an FFI does it. */
static inline void transfer_by_lookup(void *handle, const char *init, const char *url)
{
    struct easy_functions curl = {dlsym(handle, init), dlsym(handle, "curl_easy_setopt"),
                                  dlsym(handle, "curl_easy_perform"),
                                  dlsym(handle, "curl_easy_cleanup")};
    if (curl.init && curl.setopt && curl.perform && curl.cleanup)
        transfer(&curl, url);
    else
        printf("missing ");
}
