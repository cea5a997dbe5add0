#include "tests/loader/fetcher.h"

#include <stdarg.h>

#include "tests/loader/transfer.h"

/* Calling the functions, rather than taking their addresses, leaves them to be bound lazily. The
 * volatile result keeps init from being a tail call. */
static CURL *call_init(void)
{
    CURL *volatile easy = curl_easy_init();
    return easy;
}

static CURLcode call_setopt(CURL *easy, CURLoption option, ...)
{
    va_list arguments;
    va_start(arguments, option);
    void *value = va_arg(arguments, void *); /* a long is passed in the same way */
    va_end(arguments);
    return curl_easy_setopt(easy, option, value);
}

static CURLcode call_perform(CURL *easy)
{
    return curl_easy_perform(easy);
}

static CURLcode perform_by_multi(CURL *easy)
{
    CURLM *multi = curl_multi_init();
    curl_multi_add_handle(multi, easy);
    int running;
    while (curl_multi_perform(multi, &running) == CURLM_OK && running)
        curl_multi_wait(multi, NULL, 0, 100, NULL);
    curl_multi_remove_handle(multi, easy);
    curl_multi_cleanup(multi);
    return CURLE_OK;
}

static void call_cleanup(CURL *easy)
{
    curl_easy_cleanup(easy);
}

void fetch(const char *url)
{
    transfer(&(struct easy_functions){call_init, call_setopt, call_perform, call_cleanup}, url);
}

void fetch_by_multi(const char *url)
{
    transfer(&(struct easy_functions){call_init, call_setopt, perform_by_multi, call_cleanup}, url);
}

#ifdef WITH_TABLE
struct easy_functions table = {curl_easy_init, curl_easy_setopt, curl_easy_perform,
                               curl_easy_cleanup};

void fetch_by_table(const char *url)
{
    transfer(&table, url);
}
#endif

void fetch_by_default_lookup(const char *url)
{
    transfer_by_lookup(RTLD_DEFAULT, "curl_easy_init", url);
}

static const char *last_url;

void fetch_at_unload(const char *url)
{
    last_url = url;
}

__attribute__((destructor)) static void unload(void)
{
    if (last_url)
        fetch(last_url);
}

void fetch_with_dlerror_pending(const char *url)
{
    if (dlopen("/no/such/module.so", RTLD_NOW))
        return;
    fetch(url);
    printf("%s ", dlerror() ? "pending" : "lost");
}

void *new_handle(void)
{
    return curl_easy_init();
}

void start_libcurl(const char *unused)
{
    (void)unused;
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

void probe(const char *name)
{
    printf("%s ", dlsym(RTLD_DEFAULT, name) ? "found" : "absent");
}
