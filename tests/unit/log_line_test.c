#include <criterion/criterion.h>
#include <string.h>
#include <time.h>

#include "shim/log/limit.h"
#include "shim/log/line.h"
#include "shim/log/timestamp.h"
#include "tests/support/events.h"
#include "tests/unit/policy_fixture.h"

static const char *line_with(const char *value)
{
    struct log_line line = {0};
    line_add_text(&line, "k", value);
    line_add_number(&line, "n", -1);
    return text_of("%.*s", (int)line.length, line.text);
}

static int admitted(struct log_limit *limit, pid_t pid, enum log_level level, int64_t now_ms,
                    int offered)
{
    int count = 0;
    while (offered-- > 0)
        count += limit_admit(limit, pid, level, now_ms);
    return count;
}

Test(log_line, values_are_quoted_only_where_needed)
{
    must_str(line_with("https://[::1]:443"), "k=https://[::1]:443 n=-1");
    must_str(line_with(NULL), "n=-1");
    must_str(line_with(""), "k=\"\" n=-1");
    must_str(line_with("a=b"), "k=\"a=b\" n=-1");
    must_str(line_with("it's"), "k=\"it's\" n=-1");
    must_str(line_with("\" n=2\r\n\\"), "k=\"\\\" n=2\\r\\n\\\\\" n=-1");
}

Test(log_line, text_stays_readable_and_controls_do_not_get_through)
{
    must_str(line_with("caf\xc3\xa9 \xf0\x9f\x92\xb3"), "k=\"caf\xc3\xa9 \xf0\x9f\x92\xb3\" n=-1");
    must_str(line_with("\x1b[2J\x7f"), "k=\"\\u001b[2J\\u007f\" n=-1");
    must_str(line_with("\xc2\x85\xe2\x80\xa8"), "k=\"\\u0085\\u2028\" n=-1");
    must_str(line_with("\xff\xc0\x8a\xe2\x80"), "k=\"\\u00ff\\u00c0\\u008a\\u00e2\\u0080\" n=-1");
}

Test(log_line, a_long_value_is_cut_and_the_next_field_survives)
{
    must_str(line_with(text_of("%09000d", 0)), text_of("k=%0512d... n=-1", 0));
    must_str(line_with(text_of("%0512d", 0)), text_of("k=%0512d n=-1", 0));
}

Test(log_line, no_value_forges_a_field_or_a_line)
{
    const char *pieces[] = {"\"", "\\", " n=7 ", "\n", "\r", "=", "a", "\xe2", "\x80", "\x01"};
    uint64_t seed = 4;
    for (int round = 0; round < 2000; round++) {
        char value[2048] = "";
        char *end = value;
        for (uint32_t count = draw(&seed) % (round % 2 ? 6 : 400); count > 0; count--)
            end = stpcpy(end, DRAW_FROM(&seed, pieces));
        const char *line = line_with(value);
        must_str(logfmt_field(line, "n"), "-1");
        must(!strpbrk(line, "\r\n\x01"));
    }
}

Test(log_line, timestamps_agree_with_libc)
{
    must_str(timestamp_iso(951868799007).text, "2000-02-29T23:59:59.007Z");
    uint64_t seed = 5;
    for (int round = 0; round < 3000; round++) {
        time_t seconds = draw(&seed);
        struct tm utc;
        char want[64];
        strftime(want, sizeof want, "%b %e %T", gmtime_r(&seconds, &utc));
        must_str(timestamp_syslog((int64_t)seconds * 1000).text, want);
        strftime(want, sizeof want, "%FT%T.000Z", &utc);
        must_str(timestamp_iso((int64_t)seconds * 1000).text, want);
    }
}

Test(log_limit, no_second_holds_more_than_100_lines_of_a_level)
{
    static struct log_limit limit;
    must_int(admitted(&limit, 1, LEVEL_INFO, 0, 30), 30);
    must_int(admitted(&limit, 1, LEVEL_INFO, 999, 500), 70);
    must_int(admitted(&limit, 1, LEVEL_ERR, 999, 500), 100);
    must_int(admitted(&limit, 1, LEVEL_INFO, 1000, 500), 30);
    must_int(admitted(&limit, 1, LEVEL_INFO, 1999, 500), 70);
}

Test(log_limit, a_pause_lasts_a_second)
{
    static struct log_limit limit;
    limit_pause(&limit, 1, 5000);
    must(!limit_admit(&limit, 1, LEVEL_ERR, 5999));
    must(limit_admit(&limit, 1, LEVEL_ERR, 6000));
}

Test(log_limit, a_forked_child_starts_afresh)
{
    enum { PARENT = 4194302, CHILD = 4194303 };
    static struct log_limit limit;
    must_int(admitted(&limit, PARENT, LEVEL_ERR, 0, 200), 100);
    limit_add_lost(&limit, PARENT, 100);
    limit_pause(&limit, PARENT, 0);

    must_int(admitted(&limit, CHILD, LEVEL_ERR, 1, 200), 100);
    limit_add_lost(&limit, CHILD, 2);
    limit_add_lost(&limit, CHILD, 3);
    must_int(limit_take_lost(&limit, CHILD), 5);
    must_int(limit_take_lost(&limit, CHILD), 0);
}
