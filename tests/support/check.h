/* Assertions that work in a Criterion test, in a scenario and in a plain program alike. A failed
 * one does not return. */
#pragma once

#include <stdint.h>

#define fail(...) fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define must(condition) ((condition) ? (void)0 : fail("not true: %s", #condition))
#define must_int(got, want) check_int(__FILE__, __LINE__, #got, (int64_t)(got), (int64_t)(want))
#define must_between(got, low, high)                                                               \
    check_range(__FILE__, __LINE__, #got, (int64_t)(got), (int64_t)(low), (int64_t)(high))
#define must_at_least(got, low) must_between(got, low, INT64_MAX)
#define must_str(got, want) check_text(__FILE__, __LINE__, #got, got, TEXT_EQUALS, want)
#define must_contain(got, part) check_text(__FILE__, __LINE__, #got, got, TEXT_CONTAINS, part)
#define must_lack(got, part) check_text(__FILE__, __LINE__, #got, got, TEXT_LACKS, part)

enum text_relation { TEXT_EQUALS, TEXT_CONTAINS, TEXT_LACKS };

__attribute__((noreturn, format(printf, 3, 4))) void fail_at(const char *file, int line,
                                                             const char *pattern, ...);
void check_int(const char *file, int line, const char *what, int64_t got, int64_t want);
void check_range(const char *file, int line, const char *what, int64_t got, int64_t low,
                 int64_t high);
/* NULL equals only NULL. */
void check_text(const char *file, int line, const char *what, const char *got,
                enum text_relation relation, const char *want);

/* Failures on the calling thread go to `report` first. Otherwise they are printed, and the process
 * exits with 1. */
void check_report_to(void (*report)(const char *message));
