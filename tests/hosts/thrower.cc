// Throws out of the write, header and progress callbacks in turn, then fetches as usual.
// Usage: thrower WRITE-URL HEADER-URL WAIT-URL LAST-URL
#include <cstdio>
#include <curl/curl.h>
#include <stdexcept>

static size_t throw_output(char *, size_t, size_t, void *name)
{
    throw std::runtime_error(static_cast<const char *>(name));
}

// libcurl makes only a few calls for a short reply, so this one comes from the wait.
static int throw_in_the_wait(void *, curl_off_t, curl_off_t, curl_off_t, curl_off_t)
{
    static int calls;
    if (++calls == 25)
        throw std::runtime_error("progress");
    return 0;
}

static void perform(CURL *easy, const char *url)
{
    curl_easy_setopt(easy, CURLOPT_URL, url);
    try {
        std::printf("code %d\n", curl_easy_perform(easy));
    } catch (const std::runtime_error &error) {
        std::printf("caught %s\n", error.what());
    }
    curl_easy_cleanup(easy);
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    CURL *easy = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, throw_output);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, "write");
    perform(easy, argv[1]);

    easy = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, throw_output);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, "header");
    perform(easy, argv[2]);

    easy = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_XFERINFOFUNCTION, throw_in_the_wait);
    curl_easy_setopt(easy, CURLOPT_NOPROGRESS, 0L);
    perform(easy, argv[3]);

    perform(curl_easy_init(), argv[4]);
}
