#include "config/keys.h"

#include <string.h>

#define OFFSET(member) offsetof(struct section, member)
#define SIZE(member) sizeof(__typeof__(((struct section *)NULL)->member))
#define FIELD(member) .offset = OFFSET(member), .size = SIZE(member)
#define SETTING(member) FIELD(settings.member)
/* For a key that sets two neighbours. */
#define SETTINGS(first, last)                                                                      \
    .offset = OFFSET(settings.first),                                                              \
    .size = OFFSET(settings.last) + SIZE(settings.last) - OFFSET(settings.first)

/* clang-format off */
#define SHAPE_KEYS(prefix, of, tries, longest) \
    {prefix ".attempts",   tries,   TYPE_ATTEMPTS, SCOPE_ANY, SETTING(shapes[of].attempts)}, \
    {prefix ".base_delay", "",      TYPE_DURATION, SCOPE_ANY, SETTING(shapes[of].base_delay_ms)}, \
    {prefix ".max_delay",  longest, TYPE_DURATION, SCOPE_ANY, SETTING(shapes[of].max_delay_ms)}

#define MOVE_KEYS(prefix, to) \
    {prefix ".status", "", TYPE_MOVE_STATUS, SCOPE_ANY, .class = (to)}, \
    {prefix ".error",  "", TYPE_MOVE_ERROR,  SCOPE_ANY, .class = (to)}, \
    {prefix ".header", "", TYPE_MOVE_HEADER, SCOPE_ANY, .class = (to)}, \
    {prefix ".body",   "", TYPE_MOVE_BODY,   SCOPE_ANY, .class = (to)}

const struct key config_keys[] = {
    {"host",            "",       TYPE_HOSTS,      SCOPE_MATCHER, FIELD(hosts)},
    {"path",            "",       TYPE_PATHS,      SCOPE_MATCHER, FIELD(paths)},
    {"method",          "",       TYPE_METHODS,    SCOPE_MATCHER, FIELD(methods)},
    {"program",         "",       TYPE_PROGRAMS,   SCOPE_MATCHER, FIELD(programs)},

    {"enabled",         "yes",     TYPE_FLAG,      SCOPE_DEFAULT, FIELD(enabled)},
    {"mode",            "enforce", TYPE_MODE,      SCOPE_ANY, SETTING(mode)},
    {"rollout",         "100%",    TYPE_PERCENT,   SCOPE_ANY, FIELD(rollout)},

    {"attempts",        "5",      TYPE_ATTEMPTS,   SCOPE_ANY, SETTING(attempts)},
    {"max_time",        "30s",    TYPE_DURATION,   SCOPE_ANY, SETTING(max_time_ms)},
    {"backoff",    "exponential", TYPE_BACKOFF,    SCOPE_ANY, SETTING(backoff)},
    {"base_delay",      "1s",     TYPE_DURATION,   SCOPE_ANY, SETTING(base_delay_ms)},
    {"max_delay",       "20s",    TYPE_DURATION,   SCOPE_ANY, SETTING(max_delay_ms)},
    {"jitter",          "equal",  TYPE_JITTER,     SCOPE_ANY, SETTING(jitter)},

    {"budget",          "100",    TYPE_BUDGET,     SCOPE_ANY,
        SETTINGS(budget.enabled, budget.tokens)},
    {"budget_ratio",    "0.2",    TYPE_RATIO,      SCOPE_ANY, SETTING(budget.ratio_millitokens)},
    {"budget_refill",   "0.2",    TYPE_RATE,       SCOPE_ANY,
        SETTING(budget.refill_millitokens_per_s)},

    {"key_headers",     "Idempotency-Key, X-Idempotency-Key",
                                  TYPE_HEADER_NAMES, SCOPE_ANY, SETTING(key_headers)},
    {"idempotent",      "auto",   TYPE_IDEMPOTENT, SCOPE_ANY, SETTING(idempotent)},
    {"inject_key",      "no",     TYPE_FLAG,       SCOPE_RULE, SETTING(inject_key)},
    {"retry_keyless",   "none",   TYPE_KEYLESS,    SCOPE_ANY,
        SETTINGS(retry_keyless_unsent, retry_keyless_statuses)},

    {"attempt_timeout", "none",   TYPE_TIMEOUT,    SCOPE_ANY, SETTING(attempt_timeout_ms)},
    {"stall_timeout",   "none",   TYPE_TIMEOUT,    SCOPE_ANY, SETTING(stall_timeout_ms)},
    {"replay_limit",    "8MiB",   TYPE_SIZE,       SCOPE_ANY, SETTING(replay_limit_bytes)},
    {"resume",          "yes",    TYPE_FLAG,       SCOPE_ANY, SETTING(resume)},

    {"log",             "syslog", TYPE_LOG,        SCOPE_DEFAULT, FIELD(log)},
    {"log_level",       "info",   TYPE_LOG_LEVEL,  SCOPE_ANY, SETTING(log_level)},
    {"log_path",        "no",     TYPE_FLAG,       SCOPE_ANY, SETTING(log_path)},
    {"state",           "",       TYPE_STATE,      SCOPE_DEFAULT, FIELD(state)},

    SHAPE_KEYS("transient", CLASS_TRANSIENT, "",  ""),
    SHAPE_KEYS("throttled", CLASS_THROTTLED, "",  ""),
    SHAPE_KEYS("timeout",   CLASS_TIMEOUT,   "2", "500ms"),
    SHAPE_KEYS("ambiguous", CLASS_AMBIGUOUS, "2", ""),

    MOVE_KEYS("transient",  CLASS_TRANSIENT),
    MOVE_KEYS("throttled",  CLASS_THROTTLED),
    MOVE_KEYS("timeout",    CLASS_TIMEOUT),
    MOVE_KEYS("ambiguous",  CLASS_AMBIGUOUS),
    MOVE_KEYS("persistent", CLASS_PERSISTENT),
};
/* clang-format on */

_Static_assert(sizeof config_keys / sizeof *config_keys == KEY_COUNT, "KEY_COUNT is out of date");
_Static_assert(KEY_COUNT <= 8 * SIZE(given), "each key needs a bit");

const struct key *key_find(const char *name)
{
    for (const struct key *key = config_keys; key < config_keys + KEY_COUNT; key++)
        if (*key->name == *name && strcmp(key->name, name) == 0)
            return key;
    return NULL;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Levenshtein's, over no more of `name` than could be a key. */
static size_t edit_distance(const char *name, const struct key *key)
{
    size_t row[sizeof key->name];
    size_t length = strlen(key->name);
    for (size_t j = 0; j < sizeof key->name; j++)
        row[j] = j;
    for (size_t i = 0; name[i] && i < sizeof key->name; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (name[i] != key->name[j - 1]);
            diagonal = row[j];
            row[j] = smaller(replaced, smaller(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

const struct key *key_nearest(const char *name)
{
    /* "timeout" and "max_attempts" are nearer to a key than their letters say. */
    enum { SHORTEST_PART = 4, DISTANCE_OF_A_PART = 3 };
    const struct key *nearest = config_keys;
    size_t least = SIZE_MAX;
    for (const struct key *key = config_keys; key < config_keys + KEY_COUNT; key++) {
        size_t distance = edit_distance(name, key);
        if (strlen(name) >= SHORTEST_PART && (strstr(key->name, name) || strstr(name, key->name)))
            distance = smaller(distance, DISTANCE_OF_A_PART);
        if (distance < least) {
            least = distance;
            nearest = key;
        }
    }
    return nearest;
}

bool key_may_repeat(const struct key *key)
{
    return key->type == TYPE_MOVE_HEADER || key->type == TYPE_MOVE_BODY;
}
