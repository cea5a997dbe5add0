/* How much to test, as make's command line or the environment says. */
#pragma once

#include <stdlib.h>

#include "tests/support/check.h"

static inline int64_t amount(const char *variable, int64_t unless_set)
{
    const char *text = getenv(variable);
    if (!text)
        return unless_set;
    char *end;
    const int64_t number = strtoll(text, &end, 10);
    if (end == text || *end || number < 0)
        fail("%s must be a whole number, not \"%s\"", variable, text);
    return number;
}
