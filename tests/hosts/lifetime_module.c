/* Fetches $URL to standard output when it is loaded, and again when the process ends. */
#include <curl/curl.h>
#include <stdlib.h>

__attribute__((constructor, destructor)) static void fetch(void)
{
    CURL *easy = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_URL, getenv("URL"));
    curl_easy_perform(easy);
    curl_easy_cleanup(easy);
    fflush(stdout);
}
