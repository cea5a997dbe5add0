#include "tools/redial/question.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "config/config.h"
#include "config/curl_codes.h"
#include "config/text.h"
#include "tools/redial/commands.h"
#include "tools/redial/paths.h"
#include "tools/redial/text.h"

enum { TIMEOUT_LIMIT_S = 1000000 };

enum {
    OPTION_PROGRAM = 256,
    OPTION_TIMEOUT,
    OPTION_STATUS,
    OPTION_ERROR,
    OPTION_REPLY_HEADER,
    OPTION_REPLY_BODY,
};

static const struct option options[] = {
    {"config", required_argument, NULL, 'c'},
    {"request", required_argument, NULL, 'X'},
    {"header", required_argument, NULL, 'H'},
    {"program", required_argument, NULL, OPTION_PROGRAM},
    {"timeout", required_argument, NULL, OPTION_TIMEOUT},
    {"status", required_argument, NULL, OPTION_STATUS},
    {"error", required_argument, NULL, OPTION_ERROR},
    {"reply-header", required_argument, NULL, OPTION_REPLY_HEADER},
    {"reply-body", required_argument, NULL, OPTION_REPLY_BODY},
    {"help", no_argument, NULL, 'h'},
    {0},
};

/* 0 unless the whole text is a number in the range. */
static int number_between(const char *text, int least, int most)
{
    char *end;
    long number = strtol(text, &end, 10);
    return !*end && number >= least && number <= most ? (int)number : 0;
}

/* Takes "10" and "10s" alike. 0 if it is no such number. */
static int64_t seconds_as_ms(const char *text)
{
    char *end;
    double seconds = strtod(text, &end);
    bool valid = (!*end || strcmp(end, "s") == 0) && seconds > 0 && seconds <= TIMEOUT_LIMIT_S;
    return valid ? (int64_t)(seconds * 1000) : 0;
}

static void add_reply_header(struct question *question, const char *line)
{
    char *earlier = question->reply_headers;
    question->reply_headers = text_format("%s%s\r\n", earlier, line);
    free(earlier);
}

/* Returns what is wrong with the value, or NULL. */
static const char *take_option(struct question *question, int option, const char *value)
{
    switch (option) {
    case 'c':
        question->config_path = value;
        return *value ? NULL : "is not a file name";
    case 'X':
        question->method = value;
        return *value && text_is_token(value, "") ? NULL : "is not a method";
    case 'H':
        question->headers[question->header_count++] = value;
        return strpbrk(value, ":;") ? NULL : "is not a header, such as 'Idempotency-Key: 1'";
    case OPTION_PROGRAM:
        question->program = path_last_part(value);
        return NULL;
    case OPTION_TIMEOUT:
        question->timeout_ms = seconds_as_ms(value);
        return question->timeout_ms ? NULL : "is not a number of seconds from 0.001 to 1000000";
    case OPTION_STATUS:
        question->status = number_between(value, 400, 599);
        return question->status ? NULL : "is not a failing status, from 400 to 599";
    case OPTION_ERROR:
        question->code = curl_code_named(value);
        if (!question->code)
            question->code = number_between(value, 1, CURL_CODE_MAX);
        return question->code ? NULL : "is not a CURLcode, such as 7 or COULDNT_CONNECT";
    case OPTION_REPLY_HEADER:
        add_reply_header(question, value);
        return strchr(value, ':') ? NULL : "is not a header, such as 'Retry-After: 3'";
    default:
        question->reply_body = value;
        return NULL;
    }
}

static const char *conflict_in(const struct question *question, int operand_count)
{
    if (operand_count != 1)
        return "needs one URL";
    if (question->code && question->status)
        return "takes --status or --error, not both";
    if (question->code && (*question->reply_headers || *question->reply_body))
        return "--error means that there was no reply";
    return NULL;
}

bool question_read(struct question *question, int argc, char **argv, int *exit_code)
{
    *question = (struct question){
        .config_path = config_path_of_process(),
        .method = "GET",
        .program = "curl",
        .headers = allocated(calloc((size_t)argc, sizeof *question->headers)),
        .reply_headers = allocated(strdup("")),
        .reply_body = "",
    };
    for (int option; (option = getopt_long(argc, argv, "c:X:H:h", options, NULL)) != -1;) {
        if (option == 'h' || option == '?') {
            *exit_code = usage_for_option(option);
            return false;
        }
        const char *fault = take_option(question, option, optarg);
        if (fault) {
            *exit_code = usage_error("'%s' %s", optarg, fault);
            return false;
        }
    }
    const char *conflict = conflict_in(question, argc - optind);
    if (conflict)
        *exit_code = usage_error("%s", conflict);
    question->url = argv[optind];
    return !conflict;
}

void question_free(struct question *question)
{
    free(question->headers);
    free(question->reply_headers);
}
