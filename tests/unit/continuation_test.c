#include <criterion/criterion.h>

#include "shim/policy/continuation.h"
#include "tests/unit/policy_fixture.h"

#define TAG "ETag: \"v1\"\r\n"
#define MODIFIED "Last-Modified: Sun, 06 Nov 1994 08:49:37 GMT\r\n"
#define DATED MODIFIED "Date: Sun, 06 Nov 1994 08:50:37 GMT\r\n"
#define LENGTH(bytes) "Content-Length: " #bytes "\r\n"
#define RANGE(text) "Content-Range: bytes " text "\r\n"
#define CHUNKED "Transfer-Encoding: chunked\r\n"
#define GZIP "Content-Encoding: gzip\r\n"

struct head {
    int status;
    const char *lines;
};

static struct representation read_good(struct head head)
{
    struct representation read;
    if (!representation_read(head.status, span_of(head.lines), &read))
        fail("refused: %d %s", head.status, head.lines);
    return read;
}

static struct span validator_of(struct head head)
{
    const struct representation read = read_good(head);
    const struct calendar calendar = fixture_calendar();
    return representation_validator(&read, span_of(head.lines), &calendar);
}

Test(continuation, a_head_says_which_bytes_follow)
{
    const struct {
        struct head head;
        int64_t first, last, total;
        bool delimited;
    } cases[] = {
        {{200, LENGTH(100)}, 0, 99, 100, true},
        {{200, LENGTH(100) LENGTH(100)}, 0, 99, 100, true},
        {{200, CHUNKED LENGTH(100)}, 0, -1, -1, true},
        {{200, ""}, 0, -1, -1, false},
        {{206, RANGE("10-19/100") LENGTH(10)}, 10, 19, 100, true},
        {{206, "content-range: BYTES 10-19/*\r\n"}, 10, 19, -1, false},
        {{206, RANGE("5000000000-5999999999/6000000000")}, 5000000000, 5999999999, 6000000000, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct representation read = read_good(cases[i].head);
        cr_expect(read.first == cases[i].first && read.last == cases[i].last &&
                      read.total == cases[i].total && read.delimited == cases[i].delimited,
                  "%s", cases[i].head.lines);
    }
}

Test(continuation, a_doubtful_head_is_refused)
{
    const struct head heads[] = {
        {203, LENGTH(100)},
        {200, LENGTH(0)},
        {200, LENGTH(-1)},
        {200, LENGTH(100 bytes)},
        {200, LENGTH(99999999999999999999)},
        {200, LENGTH(100) LENGTH(101)},
        {200, TAG "ETag: \"v2\"\r\n"},
        {200, RANGE("10-99/100")},
        {206, LENGTH(100)},
        {206, RANGE("*/100")},
        {206, RANGE("20-10/100")},
        {206, RANGE("10-100/100")},
        {206, RANGE("10-19")},
        {206, RANGE("10-19/100, 30-39/100")},
        {206, RANGE("10-19/100") LENGTH(11)},
        {206, RANGE("10-19/100") RANGE("11-20/100")},
        {206, "Content-Range: items 10-19/100\r\n"},
    };
    struct representation read;
    for (size_t i = 0; i < COUNT_OF(heads); i++)
        cr_expect(!representation_read(heads[i].status, span_of(heads[i].lines), &read), "%d %s",
                  heads[i].status, heads[i].lines);
}

Test(continuation, a_validator_is_a_strong_tag_or_a_settled_date)
{
    const char *const date = "Sun, 06 Nov 1994 08:49:37 GMT";
    const char *const cases[][2] = {
        {TAG DATED, "\"v1\""},
        {DATED, date},
        {"ETag: W/\"v1\"\r\n", ""},
        {"ETag: v1\r\n", ""},
        {"ETag: \"\"\r\n", ""},
        {"ETag: \"v\r1\"\r\n", ""},
        {MODIFIED, ""},
        {MODIFIED "Date: Sun, 06 Nov 1994 08:50:36 GMT\r\n", ""},
        {MODIFIED "Date: soon\r\n", ""},
        {"Last-Modified: once\r\nDate: Sun, 06 Nov 1994 08:50:37 GMT\r\n", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect(span_equals(validator_of((struct head){200, cases[i][0]}), span_of(cases[i][1])),
                  "%s", cases[i][0]);
}

static enum continuation plan_for(struct head head, bool decodes, int64_t delivered_bytes)
{
    const struct representation read = read_good(head);
    return continuation_plan(&read, validator_of(head), decodes, delivered_bytes);
}

Test(continuation, the_plan_is_a_range_unless_the_body_is_decoded)
{
    must_int(plan_for((struct head){200, TAG LENGTH(100)}, false, 99), CONTINUE_BY_RANGE);
    must_int(plan_for((struct head){200, TAG LENGTH(100)}, false, 100), CONTINUE_NOT);
    must_int(plan_for((struct head){206, TAG RANGE("10-19/100")}, false, 10), CONTINUE_NOT);
    must_int(plan_for((struct head){200, LENGTH(100)}, false, 10), CONTINUE_NOT);
    must_int(plan_for((struct head){200, TAG GZIP LENGTH(100)}, true, 500), CONTINUE_FROM_START);
    must_int(plan_for((struct head){200, DATED GZIP}, true, 10), CONTINUE_NOT);
    must_int(plan_for((struct head){200, TAG "Transfer-Encoding: gzip, chunked\r\n"}, false, 10),
             CONTINUE_NOT);
}

/* Ten bytes have been delivered in each case. */
Test(continuation, only_the_same_version_continues_a_body)
{
    const struct head sized = {200, TAG LENGTH(100)}, unsized = {200, TAG CHUNKED};
    const struct head dated = {200, DATED LENGTH(100)}, part = {206, TAG RANGE("20-49/100")};
    const struct {
        struct head original, answer;
        enum continuation want;
    } cases[] = {
        {sized, {206, TAG RANGE("10-99/100")}, CONTINUE_BY_RANGE},
        {sized, {206, TAG RANGE("10-19/100")}, CONTINUE_BY_RANGE},
        {sized, {206, TAG RANGE("10-99/100") "Content-Encoding: identity\r\n"}, CONTINUE_BY_RANGE},
        {sized, {206, TAG RANGE("9-99/100")}, CONTINUE_NOT},
        {sized, {206, TAG RANGE("11-99/100")}, CONTINUE_NOT},
        {sized, {206, TAG RANGE("10-99/101")}, CONTINUE_NOT},
        {sized, {206, TAG RANGE("10-99/*")}, CONTINUE_NOT},
        {sized, {206, TAG RANGE("10-99/100") GZIP}, CONTINUE_NOT},
        {sized, {206, RANGE("10-99/100")}, CONTINUE_NOT},
        {sized, {206, "ETag: \"V1\"\r\n" RANGE("10-99/100")}, CONTINUE_NOT},
        {sized, sized, CONTINUE_FROM_START},
        {sized, unsized, CONTINUE_FROM_START},
        {sized, {200, TAG}, CONTINUE_NOT},
        {sized, {200, TAG LENGTH(90)}, CONTINUE_NOT},
        {unsized, {206, TAG RANGE("10-99/100")}, CONTINUE_BY_RANGE},
        {unsized, {206, TAG RANGE("10-99/*")}, CONTINUE_NOT},
        {dated, {206, MODIFIED RANGE("10-99/100")}, CONTINUE_BY_RANGE},
        {dated, {206, RANGE("10-99/100")}, CONTINUE_NOT},
        {dated, dated, CONTINUE_NOT},
        {part, {206, TAG RANGE("30-49/100")}, CONTINUE_BY_RANGE},
        {part, {206, TAG RANGE("30-99/100")}, CONTINUE_NOT},
        {part, {206, TAG RANGE("10-49/100")}, CONTINUE_NOT},
        {part, sized, CONTINUE_NOT},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct representation original = read_good(cases[i].original);
        const struct representation answer = read_good(cases[i].answer);
        cr_expect_eq(continuation_check(&original, &answer, CONTINUE_BY_RANGE, 10), cases[i].want,
                     "%s then %s", cases[i].original.lines, cases[i].answer.lines);
    }
}

Test(continuation, a_decoded_body_takes_no_range)
{
    const struct representation original = read_good((struct head){200, TAG GZIP LENGTH(100)});
    const struct representation rest = read_good((struct head){206, TAG GZIP RANGE("10-99/100")});
    must_int(continuation_check(&original, &rest, CONTINUE_FROM_START, 10), CONTINUE_NOT);
    must_int(continuation_check(&original, &original, CONTINUE_FROM_START, 10),
             CONTINUE_FROM_START);
}
