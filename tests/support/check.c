#include "tests/support/check.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local void (*reporter)(const char *message);

void check_report_to(void (*report)(const char *message))
{
    reporter = report;
}

void fail_at(const char *file, int line, const char *pattern, ...)
{
    char message[8192];
    size_t used = (size_t)snprintf(message, sizeof message, "%s:%d: ", file, line);
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(message + used, sizeof message - used, pattern, arguments);
    va_end(arguments);
    if (reporter)
        reporter(message);
    fprintf(stderr, "%s\n", message);
    exit(1);
}

void check_int(const char *file, int line, const char *what, int64_t got, int64_t want)
{
    if (got != want)
        fail_at(file, line, "%s is %" PRId64 ", want %" PRId64, what, got, want);
}

void check_range(const char *file, int line, const char *what, int64_t got, int64_t low,
                 int64_t high)
{
    if (got < low || got > high)
        fail_at(file, line, "%s is %" PRId64 ", want %" PRId64 " to %" PRId64, what, got, low,
                high);
}

static bool holds(const char *got, enum text_relation relation, const char *want)
{
    if (!got || !want)
        return relation == TEXT_EQUALS && got == want;
    if (relation == TEXT_EQUALS)
        return strcmp(got, want) == 0;
    return (strstr(got, want) != NULL) == (relation == TEXT_CONTAINS);
}

void check_text(const char *file, int line, const char *what, const char *got,
                enum text_relation relation, const char *want)
{
    static const char *const wishes[] = {"want", "want it to contain", "want it to lack"};
    if (!holds(got, relation, want))
        fail_at(file, line, "%s is \"%.2000s\", %s \"%.2000s\"", what, got ? got : "(null)",
                wishes[relation], want ? want : "(null)");
}
