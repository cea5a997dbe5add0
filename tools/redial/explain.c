/* redial explain: what the library would do about one failed request. Sends nothing. */
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "shim/policy/codes.h"
#include "shim/process/process.h"
#include "tools/redial/commands.h"
#include "tools/redial/load.h"
#include "tools/redial/question.h"
#include "tools/redial/text.h"
#include "tools/redial/timeline.h"

#define FIELD(name, format, ...) print_line(stdout, "%-11s " format, name, __VA_ARGS__)
#define MORE(text) FIELD("", "%s", text)

static const char *plural(int32_t count)
{
    return count == 1 ? "" : "s";
}

static void show_mode(const struct config *config, const struct settings *settings)
{
    static const char *const modes[] = {
        [MODE_OFF] = "off",
        [MODE_OBSERVE] = "observe: what follows is logged and counted, but not done",
        [MODE_ENFORCE] = "enforce",
    };
    FIELD("mode", "%s%s", modes[settings->mode], config_enabled(config) ? "" : " (enabled = no)");
}

static struct request show_request(const struct question *question, const struct settings *settings)
{
    static const char *const kinds[] = {
        [REQUEST_READ] = "yes, it is a read",
        [REQUEST_IDEMPOTENT_WRITE] = "yes, it is an idempotent write",
        [REQUEST_KEYED_WRITE] = "yes, with the same key",
        [REQUEST_UNSAFE] = "no, it has no key (see inject_key and idempotent)",
    };
    struct request_marks marks = {0};
    for (size_t i = 0; i < question->header_count; i++)
        request_note_header(&marks, settings, question->headers[i]);
    bool injects = request_wants_key(settings, question->method, marks);
    marks.keyed = marks.keyed || injects;
    enum request_kind kind = request_kind(settings, question->method, marks);
    bool has_exception = request_has_exceptions(settings);
    if (injects)
        FIELD("repeatable", "yes, redial adds a key in %s", settings->key_headers.words[0]);
    else if (settings->idempotent == IDEMPOTENT_NO)
        FIELD("repeatable", "%s", "no, the rule says idempotent = no");
    else if (kind == REQUEST_UNSAFE && has_exception)
        FIELD("repeatable", "%s", "only after the failures in retry_keyless, as it has no key");
    else
        FIELD("repeatable", "%s", kinds[kind]);
    return (struct request){.kind = kind,
                            .is_delete = strcmp(question->method, "DELETE") == 0,
                            .total_timeout_ms = question->timeout_ms};
}

static struct failure show_failure(const struct question *question, bool ftp)
{
    struct failure failure = {
        .code = question->code,
        .status = question->status,
        .ftp = ftp,
        .headers = {question->reply_headers, strlen(question->reply_headers)},
        .body = {question->reply_body, strnlen(question->reply_body, BODY_WINDOW_BYTES)},
        .calendar.now_epoch_ms = clock_epoch_ms(),
        .unsent = code_precedes_sending(question->code),
        .replayable = true,
    };
    if (!failure.code && !failure.status)
        failure.status = ftp ? 421 : 503;
    if (failure.code)
        FIELD("failure", "error %d%s", failure.code,
              failure.unsent ? ", before anything was sent" : "");
    else
        FIELD("failure", "status %d%s", failure.status,
              question->status ? "" : " (choose another with --status or --error)");
    return failure;
}

static void show_verdict(const struct forecast *forecast)
{
    FIELD("class", "%s", class_name(forecast->class));
    if (forecast->attempts == 1)
        FIELD("verdict", "abort at once, reason=%s", reason_name(forecast->reason));
    else
        FIELD("verdict", "retry, and abort after %" PRId32 " attempts, reason=%s",
              forecast->attempts, reason_name(forecast->reason));
    if (forecast->sure_attempts < forecast->attempts)
        FIELD("", "the longest waits reach the deadline sooner, after %" PRId32 " attempt%s",
              forecast->sure_attempts, plural(forecast->sure_attempts));
    if (forecast->outcome_unknown)
        MORE("outcome=unknown: the write may have been applied");
}

static void show_waits(const struct settings *settings, const struct forecast *forecast)
{
    FIELD("waits", "%s in all", range_label(forecast->retries[forecast->row_count - 1].start).text);
    if (settings->budget.enabled)
        FIELD("budget", "each retry takes a token, of at most %" PRIu32 " for the origin",
              settings->budget.tokens);
    putchar('\n');
    timeline_draw(forecast);
    putchar('\n');
}

static void show_worst_case(const struct settings *settings, const struct request *request,
                            bool resumable)
{
    struct worst_case worst = forecast_worst_case(settings, request);
    if (worst.total_ms) {
        FIELD("worst case", "%" PRId32 " attempt%s and %s, whatever the failures", worst.attempts,
              plural(worst.attempts), seconds_label(worst.total_ms).text);
    } else {
        FIELD("worst case", "%" PRId32 " attempt%s and unbounded time: no attempt has a time limit",
              worst.attempts, plural(worst.attempts));
        MORE("attempt_timeout would bound it, or the program's --timeout");
    }
    if (resumable && worst.attempts > 1)
        MORE("(a download that makes headway goes on, unless resume = no)");
}

/* Why the policy is not even asked, or NULL. */
static const char *reason_to_pass(const struct question *question, const struct settings *settings,
                                  bool ftp)
{
    if (settings->mode == MODE_OFF)
        return "redial is off for this request";
    if (code_is_programs_own(question->code))
        return "that error comes from the program's own callback";
    if (ftp && strcmp(question->method, "GET") != 0)
        return "over FTP, only plain downloads are retried";
    return NULL;
}

static void show_policy(const struct question *question, const struct settings *settings, bool ftp)
{
    const char *passes = reason_to_pass(question, settings, ftp);
    if (passes) {
        FIELD("verdict", "pass through: %s", passes);
        return;
    }
    struct request request = show_request(question, settings);
    struct failure failure = show_failure(question, ftp);
    struct forecast forecast = forecast_make(settings, &request, &failure);
    show_verdict(&forecast);
    if (forecast.row_count)
        show_waits(settings, &forecast);
    show_worst_case(settings, &request,
                    settings->resume && !ftp && strcmp(question->method, "GET") == 0);
}

static int answer(const struct question *question, const struct config *config)
{
    struct origin origin;
    size_t origin_length = url_origin(question->url, NULL, 0, &origin);
    if (!origin_length) {
        warnx("the URL is malformed or not HTTP(S) or FTP(S), so redial would leave it alone");
        return EXIT_FAILURE;
    }
    char *path = allocated(malloc(strlen(question->url) + 2));
    url_path(question->url + origin_length, false, path);
    const struct settings *settings = config_match(config, &origin, question->method, path);

    FIELD("request", "%s %s%s from %s", question->method, origin.text, path, question->program);
    FIELD("config", "%s", question->config_path ? question->config_path : "none: the defaults");
    FIELD("rule", "%s", settings->rule_name);
    show_mode(config, settings);
    show_policy(question, settings, origin.scheme == SCHEME_FTP || origin.scheme == SCHEME_FTPS);
    free(path);
    return EXIT_SUCCESS;
}

int command_explain(int argc, char **argv)
{
    struct question question;
    int exit_code;
    if (question_read(&question, argc, argv, &exit_code)) {
        struct config *config = load_config(question.config_path, question.program);
        exit_code = config ? answer(&question, config) : EXIT_FAILURE;
        config_free(config);
    }
    question_free(&question);
    return exit_code;
}
