/* Prints milliseconds as seconds, and millitokens as tokens. */
#pragma once

#include <inttypes.h>
#include <stdio.h>

struct decimal {
    char text[sizeof "18446744073709551.615"];
};

/* Exact, with no needless zeroes: 1500 gives "1.5". */
static inline struct decimal thousandths(uint64_t value)
{
    struct decimal decimal;
    int length = snprintf(decimal.text, sizeof decimal.text, "%" PRIu64 ".%03" PRIu64, value / 1000,
                          value % 1000);
    while (decimal.text[length - 1] == '0')
        length--;
    decimal.text[decimal.text[length - 1] == '.' ? length - 1 : length] = '\0';
    return decimal;
}
