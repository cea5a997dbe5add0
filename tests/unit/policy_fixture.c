#include "tests/unit/policy_fixture.h"

#include <curl/curl.h>

const struct settings *settings_from(const char *lines)
{
    return settings_for(load_good(text_of("[default]\n%s\n", lines)), "GET", "https://example.com");
}

static int64_t parse_date(const char *text, const void *context)
{
    (void)context;
    return curl_getdate(text, NULL);
}

struct calendar fixture_calendar(void)
{
    return (struct calendar){.parse = parse_date, .now_epoch_ms = FIXTURE_NOW_S * 1000};
}

struct failure reply_failure(int status, const char *headers, const char *body)
{
    return (struct failure){.status = status,
                            .headers = span_of(headers),
                            .body = span_of(body),
                            .calendar = fixture_calendar(),
                            .replayable = true};
}

struct failure code_failure(int code)
{
    return (struct failure){.code = code, .replayable = true};
}

struct failure unsent_failure(void)
{
    return (struct failure){.code = CURLE_COULDNT_CONNECT, .unsent = true, .replayable = true};
}

uint32_t draw(uint64_t *seed)
{
    *seed = *seed * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)(*seed >> 32);
}
