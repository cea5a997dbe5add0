#include "shim/log/timestamp.h"

#include <stdbool.h>
#include <stdio.h>

enum { DAY_MS = 24 * 60 * 60 * 1000 };

struct moment {
    int year, month, day; /* January is 0, and its first day is 1 */
    int hour, minute, second, millisecond;
};

static int days_in_month(int year, int month)
{
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return days[month] + (leap && month == 1);
}

static struct moment moment_of(int64_t epoch_ms)
{
    int of_day_ms = (int)(epoch_ms % DAY_MS);
    struct moment moment = {
        .year = 1970,
        .day = (int)(epoch_ms / DAY_MS) + 1,
        .hour = of_day_ms / 3600000,
        .minute = of_day_ms / 60000 % 60,
        .second = of_day_ms / 1000 % 60,
        .millisecond = of_day_ms % 1000,
    };
    while (moment.day > days_in_month(moment.year, moment.month)) {
        moment.day -= days_in_month(moment.year, moment.month);
        moment.year += moment.month == 11;
        moment.month = (moment.month + 1) % 12;
    }
    return moment;
}

struct timestamp timestamp_syslog(int64_t epoch_ms)
{
    static const char months[][4] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                     "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    struct moment at = moment_of(epoch_ms);
    struct timestamp stamp;
    (void)snprintf(stamp.text, sizeof stamp.text, "%.3s %2d %02d:%02d:%02d", months[at.month],
                   at.day, at.hour, at.minute, at.second);
    return stamp;
}

struct timestamp timestamp_iso(int64_t epoch_ms)
{
    struct moment at = moment_of(epoch_ms);
    struct timestamp stamp;
    (void)snprintf(stamp.text, sizeof stamp.text, "%04d-%02d-%02dT%02d:%02d:%02d.%03dZ", at.year,
                   at.month + 1, at.day, at.hour, at.minute, at.second, at.millisecond);
    return stamp;
}
