/* The input is a config file. If it loads, it is also asked about requests and failures. */
#include "config/parse.h"
#include "tests/fuzz/fuzz.h"

static void check_fault(void *user, const char *file, unsigned line, const char *message)
{
    (void)file;
    holds(line <= *(const size_t *)user + 1);
    holds(*message && !strchr(message, '\n'));
}

static void check_verdicts(const struct settings *settings)
{
    static const int statuses[] = {0, 400, 429, 500, 503, 504};
    const struct request request = {.kind = REQUEST_READ};
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++) {
        const struct failure failure = {.status = statuses[i],
                                        .code = statuses[i] ? 0 : 7,
                                        .headers = span_of("X-Error: slow down\r\n"),
                                        .body = span_of("<Code>SlowDown</Code>"),
                                        .replayable = true};
        struct history history = {0};
        for (int attempt = 1; attempt <= 4; attempt++) {
            const struct verdict verdict =
                verdict_take(settings, &request, &failure, &history, 1000, UINT32_MAX);
            if (!verdict.retry)
                break;
            holds(attempt < settings->attempts);
            holds(verdict.delay_ms >= 0 && verdict.delay_ms <= verdict.deadline_ms - 1000);
            history_add(&history, &verdict, 1000);
        }
    }
}

static void check_rules(const struct config *config, const char *url)
{
    struct origin origin;
    const char *path = url + url_origin(url, NULL, 0, &origin);
    const struct settings *settings = config_match(config, &origin, "POST", path);
    const struct settings *by_origin = config_match_origin(config, &origin);
    holds(settings && (!by_origin || by_origin == settings));
    check_verdicts(settings);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct config_context context = {.program = "git", .rollout_id = "web-1"};
    struct faults faults = {.handler = check_fault, .user = &size, .file = "/redial.ini"};
    char *text = text_from(data, size);
    bool may_pass;
    struct config *config = config_parse(text, size, &context, &faults, &may_pass);
    free(text);
    holds(!config == (faults.count > 0));
    if (config) {
        check_rules(config, "https://api.stripe.com/v1/charges");
        check_rules(config, "https://bucket.s3.amazonaws.com/a");
        check_rules(config, "http://[::1]:8080/");
        config_free(config);
    }
    return 0;
}
