#include <criterion/criterion.h>
#include <string.h>

#include "tests/unit/policy_fixture.h"

#define RULE "[rule]\nhost = *\n"
#define RETRY "x-should-retry: true\n"

static const char *class_of(const struct settings *settings, struct failure failure)
{
    return class_name(classify(settings, &failure));
}

static const char *reply_class(const char *config, int status, const char *headers,
                               const char *body)
{
    return class_of(settings_from(config), reply_failure(status, headers, body));
}

/* The statuses from 400 or the CURLcodes from 1 that are in the class. */
static const char *members(const char *class, int first, int last)
{
    const struct settings *settings = settings_from("");
    const char *list = "";
    for (int n = first; n <= last; n++) {
        struct failure failure = first >= 400 ? reply_failure(n, "", "") : code_failure(n);
        if (strcmp(class_of(settings, failure), class) == 0)
            list = text_of("%s%s%d", list, *list ? " " : "", n);
    }
    return list;
}

Test(classify, every_status_has_its_class)
{
    must_str(members("transient", 400, 999), "502 503 521 522 523");
    must_str(members("throttled", 400, 999), "429 509 529");
    must_str(members("timeout", 400, 999), "408 504 524");
    must_str(members("ambiguous", 400, 512), "421 425 500 512");
    must_str(members("persistent", 499, 600), "499 501 505 506 507 508 510 511 526 600");
}

Test(classify, every_code_has_its_class)
{
    must_str(members("transient", 1, 200), "7 16 18 52 55 56 92 95 96");
    must_str(members("throttled", 1, 200), "");
    must_str(members("timeout", 1, 200), "28");
    must_str(members("ambiguous", 1, 200), "5 6 35 97");
}

Test(classify, an_error_status_outranks_the_code)
{
    const struct settings *settings = settings_from("throttled.error = 22 33");
    must_str(class_of(settings, (struct failure){.code = 33, .status = 503}), "transient");
    must_str(class_of(settings, (struct failure){.code = 18, .status = 404}), "persistent");
    must_str(class_of(settings, (struct failure){.code = 18, .status = 200}), "transient");
    must_str(class_of(settings, code_failure(33)), "throttled");
}

Test(classify, ftp_goes_by_the_first_digit)
{
    const struct settings *settings = settings_from("");
    must_str(class_of(settings, (struct failure){.status = 450, .ftp = true}), "transient");
    must_str(class_of(settings, (struct failure){.status = 503, .ftp = true}), "persistent");
    must_str(class_of(settings, (struct failure){.code = 28, .status = 150, .ftp = true}),
             "timeout");
}

Test(classify, the_server_can_ask_for_a_retry_or_forbid_it)
{
    must_str(reply_class("", 400, "X-Should-Retry: True", ""), "transient");
    must_str(reply_class("", 503, "Stripe-Should-Retry: false", ""), "persistent");
    must_str(reply_class("", 503, RETRY "stripe-should-retry: false", ""), "persistent");
    must_str(reply_class("", 429, "x-should-retry: maybe", ""), "throttled");
    must_str(reply_class("", 401, RETRY, ""), "persistent");
    must_str(reply_class("", 403, RETRY, ""), "persistent");
    must_str(reply_class("", 407, RETRY, ""), "persistent");
}

Test(classify, the_server_outranks_all_moves_but_a_named_lost_cause)
{
    must_str(reply_class("transient.body = 400 x", 400, "x-should-retry: false", "x"),
             "persistent");
    must_str(reply_class("persistent.status = 429", 429, RETRY, ""), "transient");
    must_str(reply_class("persistent.body = 429 quota", 429, RETRY, "no quota"), "persistent");
    must_str(reply_class("persistent.header = 429 Spent", 429, RETRY "Spent:", ""), "persistent");
}

Test(classify, a_header_move_matches_any_such_header_in_any_case)
{
    const char *config = "throttled.header = 403 X-Error: Rate*[0-9]";
    must_str(reply_class(config, 403, "x-error: other\nx-error: RATE/limit 5\r\n", ""),
             "throttled");
    must_str(reply_class(config, 403, "x-error: rate limit", ""), "persistent");
    must_str(reply_class(config, 400, "x-error: rate 5", ""), "persistent");
    must_str(reply_class(config, 403, text_of("x-error: rate%90000s", "x"), ""), "persistent");
}

Test(classify, a_body_move_sees_the_first_4_kib)
{
    const char *config = "throttled.body = 400 SlowDown";
    must_str(reply_class(config, 400, "", text_of("%4096s", "SlowDown")), "throttled");
    must_str(reply_class(config, 400, "", text_of("%4097s", "SlowDown")), "persistent");
    must_str(reply_class(config, 400, "", ""), "persistent");
}

Test(classify, the_more_specific_move_wins)
{
    const char *all = "transient.status = 400\ntimeout.header = 400 H\nthrottled.body = 400 b\n";
    must_str(reply_class(all, 400, "H: 1", "b"), "throttled");
    must_str(reply_class(all, 400, "H: 1", ""), "timeout");
    must_str(reply_class(all, 400, "", ""), "transient");
    must_str(reply_class(text_of("%s" RULE "ambiguous.status = 400-499", all), 400, "H: 1", "b"),
             "ambiguous");
    must_str(reply_class("throttled.body = 400 a\npersistent.body = 400 b", 400, "", "ab"),
             "persistent");
    must_str(reply_class("persistent.header = 400 H\nthrottled.header = 400 H: 1", 400, "H: 1", ""),
             "throttled");
}

Test(classify, the_gate_learns_which_statuses_can_move)
{
    const struct settings *settings =
        settings_from("throttled.body = 400 x\ntransient.status = 409\nthrottled.header = 403 H");
    must(classify_needs_body(settings, 400) && classify_may_move(settings, 400));
    must(!classify_needs_body(settings, 409) && classify_may_move(settings, 409));
    must(!classify_needs_body(settings, 403) && classify_may_move(settings, 403));
    must(!classify_may_move(settings, 404));
}
