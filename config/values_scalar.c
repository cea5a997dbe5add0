/* Values that are one word or one number. */
#include <string.h>

#include "config/text.h"
#include "config/values.h"

enum { KIB = 1024, MIB = 1024 * KIB, THOUSANDTHS = 1000, MAX_UNITS = 4 };

/* A kind of number, which is stored as a whole count of its smallest step. */
struct quantity {
    struct {
        char name[4];
        uint32_t steps;
    } units[MAX_UNITS]; /* an empty name allows a bare number */
    int64_t least, most;
    char expected[88];
};

static const struct quantity attempts = {
    {{"", 1}}, 1, 1000000, "is not a whole number from 1 (no retry) to 1000000"};
static const struct quantity duration = {
    {{"ms", 1}, {"s", 1000}, {"m", 60000}, {"h", 3600000}},
    0,
    720 * 3600000LL,
    "is not a duration with one unit (ms, s, m or h), such as 1.5s, in whole ms up to 720h"};
static const struct quantity size = {{{"KiB", KIB}, {"MiB", MIB}},
                                     0,
                                     1024LL * MIB,
                                     "is not a size with a unit (KiB or MiB), up to 1024MiB"};
static const struct quantity percent = {
    {{"%", THOUSANDTHS}}, 0, ROLLOUT_ALL, "is not a share from 0% to 100%, such as 25% or 0.5%"};
static const struct quantity tokens = {
    {{"", 1}}, 0, 1000000, "is not off or a whole number from 0 to 1000000"};
static const struct quantity ratio = {{{"", THOUSANDTHS}},
                                      0,
                                      1000LL * THOUSANDTHS,
                                      "is not a number from 0 to 1000 with up to 3 decimals"};
static const struct quantity rate = {{{"", THOUSANDTHS}},
                                     0,
                                     1000000LL * THOUSANDTHS,
                                     "is not a number from 0 to 1000000 with up to 3 decimals"};

/* Reads "1.25" as 125 over 100. strtod would follow the program's locale. */
static bool take_decimal(const char **text, int64_t *numerator, int64_t *denominator)
{
    const int64_t too_large = 100000000000; /* keeps a product with any unit in range */
    bool fraction = false;
    bool any_digit = false;
    *numerator = 0;
    *denominator = 1;
    for (;; ++*text) {
        char c = **text;
        if (c == '.' && !fraction) {
            fraction = true;
        } else if (c >= '0' && c <= '9' && *numerator < too_large && *denominator < too_large) {
            *numerator = *numerator * 10 + (c - '0');
            *denominator *= fraction ? 10 : 1;
            any_digit = true;
        } else {
            return any_digit;
        }
    }
}

static bool parse_quantity(const struct quantity *kind, const char *text, int64_t *steps)
{
    int64_t numerator;
    int64_t denominator;
    if (!take_decimal(&text, &numerator, &denominator))
        return false;
    text += strspn(text, TEXT_BLANKS);
    *steps = numerator == 0 && !*text ? 0 : -1;
    for (size_t i = 0; i < MAX_UNITS && kind->units[i].steps; i++) {
        int64_t product = numerator * kind->units[i].steps;
        if (value_is(text, kind->units[i].name) && (product % denominator == 0 || kind == &size))
            *steps = product / denominator;
    }
    return *steps >= kind->least && *steps <= kind->most;
}

static int64_t read_quantity(const struct assignment *to, const struct quantity *kind,
                             const char *text)
{
    int64_t steps;
    if (parse_quantity(kind, text, &steps))
        return steps;
    value_refuse(to, text, kind->expected);
    return 0;
}

/* The position of `text` among `words`, which are set apart by ", "; or -1. */
static int find_word(const char *text, const char *words)
{
    for (int position = 0; *words; position++) {
        struct span word = {words, strcspn(words, ",")};
        if (span_is_word(word, text))
            return position;
        words += word.length;
        words += strspn(words, ", ");
    }
    return -1;
}

static unsigned read_word(const struct assignment *to, const char *text, const char *words)
{
    int position = find_word(text, words);
    if (position >= 0)
        return (unsigned)position;
    faults_add(to->faults, "%s: '%.80s' is not one of: %s", to->key->name, text, words);
    return 0;
}

/* Gives the table's own word for one that means the same. */
static const char *yes_or_no(const char *text)
{
    if (find_word(text, "true, on, 1") >= 0)
        return "yes";
    return find_word(text, "false, off, 0") >= 0 ? "no" : text;
}

static const char *level_word(const char *text)
{
    if (value_is(text, "error"))
        return "err";
    return value_is(text, "warn") ? "warning" : text;
}

/* The words are in the order of their enums. */
static void assign_word(const struct assignment *to, const char *text)
{
    struct settings *settings = &to->section->settings;
    switch (to->key->type) {
    case TYPE_MODE:
        settings->mode = read_word(to, text, "off, observe, enforce");
        break;
    case TYPE_BACKOFF:
        settings->backoff = read_word(to, text, "exponential, fixed");
        break;
    case TYPE_JITTER:
        settings->jitter = read_word(to, text, "none, full, equal, additive, decorrelated");
        break;
    case TYPE_IDEMPOTENT:
        settings->idempotent = read_word(to, yes_or_no(text), "auto, yes, no");
        break;
    case TYPE_LOG_LEVEL:
        settings->log_level =
            LEVEL_ERR + read_word(to, level_word(text), "err, warning, notice, info");
        break;
    default:
        *(bool *)value_field(to) = read_word(to, yes_or_no(text), "yes, no") == 0;
    }
}

static void assign_budget(const struct assignment *to, const char *text)
{
    struct budget *budget = &to->section->settings.budget;
    budget->enabled = !value_is_none(text);
    budget->tokens = budget->enabled ? (uint32_t)read_quantity(to, &tokens, text) : 0;
}

void value_assign_scalar(const struct assignment *to, char *text)
{
    /* These values hold no ';' or '#', so a comment needs no space before it. */
    text[strcspn(text, ";#")] = '\0';
    void *field = value_field(to);
    switch (to->key->type) {
    case TYPE_ATTEMPTS:
        *(int32_t *)field = (int32_t)read_quantity(to, &attempts, text);
        break;
    case TYPE_DURATION:
        *(int64_t *)field = read_quantity(to, &duration, text);
        break;
    case TYPE_TIMEOUT:
        *(int64_t *)field = value_is_none(text) ? 0 : read_quantity(to, &duration, text);
        break;
    case TYPE_SIZE:
        *(size_t *)field = (size_t)read_quantity(to, &size, text);
        break;
    case TYPE_PERCENT:
        *(uint32_t *)field = (uint32_t)read_quantity(to, &percent, text);
        break;
    case TYPE_RATIO:
        *(uint32_t *)field = (uint32_t)read_quantity(to, &ratio, text);
        break;
    case TYPE_RATE:
        *(uint32_t *)field = (uint32_t)read_quantity(to, &rate, text);
        break;
    case TYPE_BUDGET:
        assign_budget(to, text);
        break;
    default:
        assign_word(to, text);
    }
}
