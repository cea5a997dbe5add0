/* Four functions in libcurl's place, as a program's own tests might have. */
#include "tests/loader/transfer.h"

static int only_handle;

CURL *curl_easy_init(void)
{
    return &only_handle;
}

CURLcode curl_easy_setopt(CURL *easy, CURLoption option, ...)
{
    (void)easy, (void)option;
    return CURLE_OK;
}

CURLcode curl_easy_perform(CURL *easy)
{
    printf("%s ", easy == &only_handle ? "mocked" : "foreign");
    return CURLE_OK;
}

void curl_easy_cleanup(CURL *easy)
{
    (void)easy;
}
