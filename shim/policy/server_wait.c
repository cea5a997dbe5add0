#include "shim/policy/server_wait.h"

#include <sys/param.h>

#include "shim/policy/saturate.h"

enum { JUNK = -1, MILLISECONDS = 1, SECONDS = 1000 };

/* No API's window is 31 years long, so a larger reset is a point in time. */
static const int64_t epoch_above_ms = INT64_C(1000000000) * SECONDS;

/* Gives one header's wait. Anything up to 0 is none. */
typedef int64_t wait_reader(const struct calendar *calendar, struct span value);

static int64_t longer(int64_t a_ms, int64_t b_ms)
{
    return MAX(a_ms, b_ms);
}

/* Reads "2" or "0.25" in the given unit, rounding up to a millisecond. */
static int64_t decimal_ms(struct span text, int64_t unit_ms)
{
    int64_t total_ms = 0;
    int64_t place_ms = unit_ms;
    bool in_fraction = false;
    bool has_digit = false;
    bool inexact = false;
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] == '.' && !in_fraction) {
            in_fraction = true;
            continue;
        }
        int64_t digit = text.data[i] - '0';
        if (digit < 0 || digit > 9)
            return JUNK;
        has_digit = true;
        if (in_fraction)
            place_ms /= 10;
        else
            total_ms = saturating_multiply(total_ms, 10);
        total_ms = saturating_add(total_ms, digit * place_ms);
        inexact = inexact || (digit > 0 && place_ms == 0);
    }
    return has_digit ? saturating_add(total_ms, inexact) : JUNK;
}

static int64_t read_milliseconds(const struct calendar *calendar, struct span value)
{
    (void)calendar;
    return decimal_ms(value, MILLISECONDS);
}

static int64_t read_retry_after(const struct calendar *calendar, struct span value)
{
    int64_t wait_ms = decimal_ms(value, SECONDS);
    if (wait_ms != JUNK)
        return wait_ms;
    int64_t date = header_date(calendar, value);
    return date < 0 ? JUNK : saturating_multiply(date, SECONDS) - calendar->now_epoch_ms;
}

static int64_t read_reset(const struct calendar *calendar, struct span value)
{
    int64_t reset_ms = decimal_ms(value, SECONDS);
    return reset_ms > epoch_above_ms ? reset_ms - calendar->now_epoch_ms : reset_ms;
}

/* Like span_take_until, but a separator within quotes is text. */
static struct span take_member(struct span *rest, char separator)
{
    bool quoted = false;
    size_t length = 0;
    for (; length < rest->length && (quoted || rest->data[length] != separator); length++) {
        if (rest->data[length] == '"')
            quoted = !quoted;
        else if (quoted && rest->data[length] == '\\' && length + 1 < rest->length)
            length++;
    }
    struct span member = {rest->data, length};
    size_t taken = MIN(length + 1, rest->length);
    *rest = (struct span){rest->data + taken, rest->length - taken};
    return member;
}

/* One quota, such as "day";r=0;t=30: nothing remains for 30 seconds. */
static int64_t quota_wait_ms(struct span quota)
{
    bool spent = false;
    int64_t wait_ms = JUNK;
    while (quota.length > 0) {
        struct span value = take_member(&quota, ';');
        struct span name = span_trim(span_take_until(&value, '='));
        if (span_is_word(name, "r"))
            spent = decimal_ms(span_trim(value), SECONDS) == 0;
        else if (span_is_word(name, "t"))
            wait_ms = decimal_ms(span_trim(value), SECONDS);
    }
    return spent ? wait_ms : JUNK;
}

static int64_t read_rate_limit(const struct calendar *calendar, struct span value)
{
    (void)calendar;
    int64_t longest_ms = 0;
    while (value.length > 0)
        longest_ms = longer(longest_ms, quota_wait_ms(take_member(&value, ',')));
    return longest_ms;
}

/* The longest wait in the headers called `name`, or 0. */
static int64_t longest_in(struct span headers, const struct calendar *calendar, const char *name,
                          wait_reader *read)
{
    int64_t longest_ms = 0;
    struct span value;
    while (header_next(&headers, name, &value))
        longest_ms = longer(longest_ms, read(calendar, value));
    return longest_ms;
}

/* A point in time is by the server's clock, from which ours may be far off. */
static struct calendar server_calendar(struct span headers, struct calendar calendar)
{
    int64_t date = header_date(&calendar, header_find(headers, "Date"));
    if (date > 0)
        calendar.now_epoch_ms = saturating_multiply(date, SECONDS);
    return calendar;
}

int64_t server_wait_ms(struct span headers, const struct calendar *calendar)
{
    int64_t wait_ms = longer(longest_in(headers, calendar, "retry-after-ms", read_milliseconds),
                             longest_in(headers, calendar, "x-amz-retry-after", read_milliseconds));
    if (wait_ms > 0)
        return wait_ms;

    const struct calendar theirs = server_calendar(headers, *calendar);
    wait_ms = longer(longest_in(headers, &theirs, "Retry-After", read_retry_after),
                     longest_in(headers, &theirs, "RateLimit", read_rate_limit));
    if (decimal_ms(header_find(headers, "x-ratelimit-remaining"), SECONDS) != 0)
        return wait_ms;
    return longer(wait_ms, longest_in(headers, &theirs, "x-ratelimit-reset", read_reset));
}
