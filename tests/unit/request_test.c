#include <criterion/criterion.h>

#include "tests/unit/policy_fixture.h"

#define KEY "Idempotency-Key: k"
#define INJECTING "[rule]\nhost = *\ninject_key = yes\n"

static struct request_marks marks_of(const struct settings *settings, const char *entry)
{
    struct request_marks marks = {0};
    request_note_header(&marks, settings, entry);
    return marks;
}

static enum request_kind kind_of(const char *config, const char *method, const char *entry)
{
    const struct settings *settings = settings_from(config);
    return request_kind(settings, method, marks_of(settings, entry));
}

static bool wants_key(const char *config, const char *method, const char *entry)
{
    const struct settings *settings = settings_from(config);
    return request_wants_key(settings, method, marks_of(settings, entry));
}

Test(request, the_method_decides_without_a_key)
{
    const char *reads[] = {"GET", "HEAD", "OPTIONS", "TRACE", "QUERY", "PROPFIND"};
    for (size_t i = 0; i < COUNT_OF(reads); i++)
        must_int(kind_of("", reads[i], "If-Match: x"), REQUEST_READ);
    must_int(kind_of("", "PUT", ""), REQUEST_IDEMPOTENT_WRITE);
    must_int(kind_of("", "DELETE", ""), REQUEST_IDEMPOTENT_WRITE);
    const char *unsafe[] = {"POST", "PATCH", "PURGE", "get", "GETX", ""};
    for (size_t i = 0; i < COUNT_OF(unsafe); i++)
        must_int(kind_of("", unsafe[i], ""), REQUEST_UNSAFE);
}

Test(request, a_condition_makes_a_write_unsafe)
{
    const char *sent[] = {"If-Match: \"a\"", "if-none-match:*", "IF-UNMODIFIED-SINCE: x",
                          "If-Match;",       "If-Match : a",    "A: b\r\nIf-Match: a"};
    for (size_t i = 0; i < COUNT_OF(sent); i++)
        cr_assert_eq(kind_of("", "PUT", sent[i]), REQUEST_UNSAFE, "%s", sent[i]);
    must_int(kind_of("", "DELETE", "If-Match: a"), REQUEST_UNSAFE);
    must_int(kind_of("", "PUT", "If-Match:"), REQUEST_IDEMPOTENT_WRITE);
    must_int(kind_of("", "PUT", "If-Modified-Since: x"), REQUEST_IDEMPOTENT_WRITE);
    must_int(kind_of("", "PUT", "If-Match: a\r\n" KEY), REQUEST_KEYED_WRITE);
}

Test(request, a_key_that_is_sent_makes_a_keyed_write)
{
    const char *sent[] = {KEY, "idempotency-KEY:k", "X-Idempotency-Key: k", "A: b\r\n" KEY,
                          KEY "\r\n"};
    for (size_t i = 0; i < COUNT_OF(sent); i++)
        cr_assert_eq(kind_of("", "POST", sent[i]), REQUEST_KEYED_WRITE, "%s", sent[i]);
    must_int(kind_of("", "DELETE", KEY), REQUEST_KEYED_WRITE);
    must_int(kind_of("", "GET", KEY), REQUEST_READ);
}

Test(request, a_key_that_the_server_may_not_see_is_none)
{
    const char *entries[] = {"Idempotency-Key",
                             "Idempotency-Key:",
                             "Idempotency-Key: \t",
                             "Idempotency-Key;",
                             "Idempotency-Key; k",
                             "Idempotency-Key : k",
                             "Idempotency-Keys: k",
                             " " KEY,
                             "A: " KEY,
                             "A:\r\n" KEY,
                             "A: b\r\n\r\n" KEY,
                             "Host: h\r\n" KEY};
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        cr_assert_eq(kind_of("", "POST", entries[i]), REQUEST_UNSAFE, "%s", entries[i]);
}

Test(request, a_key_after_a_stray_line_end_lands_in_the_body)
{
    const struct settings *settings = settings_from("");
    struct request_marks marks = marks_of(settings, "Authorization: token\n");
    request_note_header(&marks, settings, KEY);
    must_int(request_kind(settings, "POST", marks), REQUEST_UNSAFE);
}

Test(request, the_config_names_the_keys_and_overrules_the_method)
{
    must_int(kind_of("key_headers = Request-Id", "POST", "request-id: 1"), REQUEST_KEYED_WRITE);
    must_int(kind_of("key_headers = Request-Id", "POST", KEY), REQUEST_UNSAFE);
    must_int(kind_of("idempotent = yes", "POST", ""), REQUEST_IDEMPOTENT_WRITE);
    must_int(kind_of("idempotent = yes", "POST", KEY), REQUEST_KEYED_WRITE);
    must_int(kind_of("idempotent = no", "GET", ""), REQUEST_UNSAFE);
    must_int(kind_of("idempotent = no", "POST", KEY), REQUEST_UNSAFE);
}

Test(request, a_key_is_injected_only_where_it_makes_a_retry_safe)
{
    must(wants_key(INJECTING, "POST", ""));
    must(wants_key(INJECTING, "POST", "Idempotency-Key:"));
    must(wants_key(INJECTING, "PUT", "If-Match: a"));
    must(!wants_key("", "POST", ""));
    must(!wants_key(INJECTING, "GET", ""));
    must(!wants_key(INJECTING, "PUT", ""));
    must(!wants_key(INJECTING, "POST", "X-Idempotency-Key: k"));
    must(!wants_key(INJECTING, "POST", "Idempotency-Key;"));
    must(!wants_key(INJECTING, "POST", "A: b\r\n"));
    must(!wants_key("idempotent = no\n" INJECTING, "POST", ""));
}
