/* The input is a reply's head, and after an empty line the head of the answer to its resume. */
#include <curl/curl.h>

#include "config/parse.h"
#include "shim/policy/continuation.h"
#include "shim/policy/server_wait.h"
#include "tests/fuzz/fuzz.h"

static int64_t parse_date(const char *text, const void *unused)
{
    (void)unused;
    return curl_getdate(text, NULL);
}

static const struct calendar calendar = {.parse = parse_date, .now_epoch_ms = 1700000000000};

static const struct settings *settings(void)
{
    static char text[] = "[default]\nmax_time = 1h\nthrottled.header = 403 x-error: *a*0\n";
    static struct config *config;
    static struct faults faults = {.file = "/redial.ini"};
    bool may_pass;
    if (!config)
        config = config_parse(text, strlen(text), &(struct config_context){.program = "fuzz"},
                              &faults, &may_pass);
    return config_defaults(config);
}

static void check_wait(struct span head, int status)
{
    const int64_t wait_ms = server_wait_ms(head, &calendar);
    holds(wait_ms >= 0);
    if (status < 400)
        return;
    const struct failure failure = {
        .status = status, .headers = head, .body = head, .calendar = calendar, .replayable = true};
    const struct verdict verdict = verdict_take(settings(), &(struct request){0}, &failure,
                                                &(struct history){0}, 1000, UINT32_MAX);
    holds(!verdict.retry ||
          (verdict.delay_ms >= wait_ms && verdict.delay_ms <= verdict.deadline_ms - 1000));
}

static void check_continuation(struct span first, struct span second, int64_t delivered_bytes)
{
    struct representation original, answer;
    if (!representation_read(status_line_parse(first), first, &original))
        return;
    holds(original.first >= 0 && (original.last < 0 || original.first <= original.last));
    holds(original.total < 0 || original.last < original.total);

    /* It goes into a request's header. */
    const struct span validator = representation_validator(&original, first, &calendar);
    for (size_t i = 0; i < validator.length; i++)
        holds((unsigned char)validator.data[i] >= ' ');

    const enum continuation plan =
        continuation_plan(&original, validator, original.encoding.length, delivered_bytes);
    if (plan == CONTINUE_NOT || !representation_read(status_line_parse(second), second, &answer))
        return;
    const enum continuation way = continuation_check(&original, &answer, plan, delivered_bytes);
    if (way == CONTINUE_NOT)
        return;
    holds(span_equals(validator, answer.etag) || span_equals(validator, answer.last_modified));
    holds(answer.first - original.first == (way == CONTINUE_BY_RANGE ? delivered_bytes : 0));
    holds(original.total < 0 || answer.total < 0 || original.total == answer.total);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data, *gap = memmem(text, size, "\n\n", 2);
    const struct span first = {text, gap ? (size_t)(gap + 2 - text) : size};
    const struct span second = {text + first.length, size - first.length};
    const int status = status_line_parse(first);
    holds(status >= 0 && status <= 999);
    check_wait(first, status);
    check_continuation(first, second, 0);
    check_continuation(first, second, 10);

    char *entry = text_from(data, size);
    request_note_header(&(struct request_marks){0}, settings(), entry);
    free(entry);
    return 0;
}
