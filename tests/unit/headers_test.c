#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "shim/policy/server_wait.h"
#include "tests/unit/policy_fixture.h"

static int status_of(const char *line)
{
    return status_line_parse(span_of(line));
}

static const char *value_of(const char *block, const char *name)
{
    struct span value = header_find(span_of(block), name);
    return value.data ? text_of("%.*s", (int)value.length, value.data) : NULL;
}

static int64_t wait_for(const char *headers)
{
    struct calendar calendar = fixture_calendar();
    return server_wait_ms(span_of(headers), &calendar);
}

Test(headers, status_lines_of_every_version_are_read)
{
    must_int(status_of("HTTP/1.1 503 Busy\r\n"), 503);
    must_int(status_of("HTTP/1.0 200\n"), 200);
    must_int(status_of("HTTP/2 429 \r\n"), 429);
    must_int(status_of("HTTP/3 100"), 100);
    must_int(status_of("HTTP/1.1   404 Gone"), 404);
}

Test(headers, other_lines_have_no_status)
{
    const char *lines[] = {"",           "\r\n",           "HTTP/1.1 50",  "HTTP/1.1 abc",
                           "HTTP/x 200", "HTTP/1.1503 No", "HTTP/1.1 099", "X: HTTP/1.1 200",
                           "220 ready",  "HTTP/1.1      "};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        cr_assert_eq(status_of(lines[i]), 0, "%s", lines[i]);
}

Test(headers, a_header_is_found_by_its_whole_name_in_any_case)
{
    const char *block = "HTTP/1.1 200 OK\r\nX-ETag: no\r\nETags: no\r\n etag: folded\r\n"
                        "etag:\t \"a: b\" \r\nETag: second\nEmpty:\r\nLast:end";
    must_str(value_of(block, "ETag"), "\"a: b\"");
    must_str(value_of(block, "empty"), "");
    must_str(value_of(block, "last"), "end");
    must_str(value_of(block, "Tag"), NULL);
    must(header_find((struct span){NULL, 0}, "ETag").data == NULL);
}

Test(headers, a_number_is_taken_only_if_it_fits)
{
    int64_t number = 0;
    struct span text = span_of("9223372036854775807-1");
    must(span_take_number(&text, &number));
    must_int(number, INT64_MAX);
    must(!span_take_number(&text, &number));
    must(span_equals(text, span_of("-1")));
    text = span_of("9223372036854775808");
    must(!span_take_number(&text, &number));
}

Test(headers, a_date_needs_a_parser_and_a_sane_length)
{
    struct calendar calendar = fixture_calendar();
    const char *now = "Sun, 09 Sep 2001 02:00:00 GMT";
    must_int(header_date(&calendar, span_of(now)), FIXTURE_NOW_S);
    must_int(header_date(&calendar, span_of(text_of("%500s", now))), -1);
    must_int(header_date(&(struct calendar){0}, span_of(now)), -1);
}

Test(server_wait, retry_after_takes_seconds_fractions_and_dates)
{
    must_int(wait_for("Retry-After: 2"), 2000);
    must_int(wait_for("retry-after: 0.25"), 250);
    must_int(wait_for("Retry-After: 1.0001"), 1001);
    must_int(wait_for("Retry-After: Sun, 09 Sep 2001 02:00:07 GMT"), 7000);
}

Test(server_wait, zero_past_and_junk_ask_for_nothing)
{
    const char *values[] = {"0", "0.0", "-5",  "soon",  "",
                            ".", "1e3", "5 s", "1.2.3", "Sun, 09 Sep 2001 01:59:59 GMT"};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        cr_assert_eq(wait_for(text_of("Retry-After: %s", values[i])), 0, "%s", values[i]);
}

Test(server_wait, a_huge_wait_does_not_wrap_round)
{
    must_int(wait_for("Retry-After: 18446744073709551617"), INT64_MAX);
    must_int(wait_for("retry-after-ms: 99999999999999999999999.5"), INT64_MAX);
}

Test(server_wait, milliseconds_outrank_the_rest_unless_they_are_junk)
{
    must_int(wait_for("Retry-After: 9\r\nretry-after-ms: 300.2"), 301);
    must_int(wait_for("Retry-After: 9\r\nx-amz-retry-after: 40"), 40);
    must_int(wait_for("Retry-After: 9\r\nretry-after-ms: 0"), 9000);
    must_int(wait_for("Retry-After: 9\r\nretry-after-ms: x"), 9000);
}

Test(server_wait, of_the_rest_the_longest_wins)
{
    must_int(wait_for("Retry-After: 1\nRetry-After: 3\nRateLimit: a;r=0;t=2"), 3000);
    must_int(wait_for("Retry-After: 1\nRateLimit: a;r=0;t=2"), 2000);
    must_int(wait_for("Retry-After: 1\nX-RateLimit-Remaining: 0\nX-RateLimit-Reset: 4"), 4000);
}

Test(server_wait, only_a_spent_quota_counts)
{
    must_int(wait_for("RateLimit: \"day\";r=5;t=900, \"burst\"; t=2; r=0"), 2000);
    must_int(wait_for("RateLimit: \"day\";t=900, \"burst\";r=0"), 0);
    must_int(wait_for("RateLimit: \"a\\\";r=0;t=9,\";r=1;t=5"), 0);
    must_int(wait_for("x-ratelimit-remaining: 1\nx-ratelimit-reset: 4"), 0);
    must_int(wait_for("x-ratelimit-reset: 4"), 0);
}

Test(server_wait, a_reset_above_a_billion_is_a_point_in_time)
{
    must_int(wait_for("x-ratelimit-remaining: 0\nx-ratelimit-reset: 1000000803.5"), 3500);
    must_int(wait_for("x-ratelimit-remaining: 0\nx-ratelimit-reset: 1000000001"), 0);
    must_int(wait_for("x-ratelimit-remaining: 0\nx-ratelimit-reset: 1000000000"), 1000000000000);
}

Test(server_wait, a_point_in_time_goes_by_the_servers_clock)
{
    must_int(wait_for("Date: Sun, 09 Sep 2001 01:00:00 GMT\n"
                      "Retry-After: Sun, 09 Sep 2001 01:00:05 GMT"),
             5000);
    must_int(wait_for("Date: junk\nRetry-After: Sun, 09 Sep 2001 02:00:05 GMT"), 5000);
}

/* The copy has no byte to spare, so a sanitizer sees any read past the end. */
Test(server_wait, scrambled_headers_are_read_within_bounds)
{
    const char *pieces[] = {"\nRetry-After:",
                            "\nRateLimit:",
                            "\nretry-after-ms:",
                            "HTTP/1.1 ",
                            "\nx-ratelimit-reset:",
                            "\nx-ratelimit-remaining:0",
                            ";r=0",
                            ";t=",
                            "\"",
                            "\\",
                            ",",
                            ".",
                            "0",
                            "7",
                            "99999999999",
                            " ",
                            "\r",
                            "\xff"};
    struct calendar calendar = fixture_calendar();
    uint64_t seed = 1;
    int waits = 0;
    for (int round = 0; round < 20000; round++) {
        char text[512];
        char *end = text;
        for (uint32_t count = 1 + draw(&seed) % 12; count > 0; count--)
            end = stpcpy(end, DRAW_FROM(&seed, pieces));
        size_t length = 1 + draw(&seed) % (size_t)(end - text);
        char *exact = malloc(length);
        must(exact);
        memcpy(exact, text, length);
        int64_t wait_ms = server_wait_ms((struct span){exact, length}, &calendar);
        must_at_least(wait_ms, 0);
        must_between(status_line_parse((struct span){exact, length}), 0, 999);
        waits += wait_ms > 0;
        free(exact);
    }
    must_at_least(waits, 100);
}
